"""Telling the commands and options that a sentence puts in backticks from SQL names, whose backticks must stay."""

import re
from collections.abc import Iterator

_VERBS = "archive|audit|cleanup|compare|export|history|import|merge|prepare|report|reproduce|run|submit|upgrade|verify"
_PROGRAMS = "cmake|docker|make|mysqldump|nix|pip|podman|sha256sum|ssh|sudo|sysbench|ulimit"
_COMMAND = (
    r"(?:innobench|--[a-z][\w=-]*|(?:nix|pt|mariadb)-[a-z-]+|skip_log_bin)(?: [^`]+)?"
    rf"|(?:{_PROGRAMS}) [^`]+|(?:{_VERBS}) --[^`]+|[A-Za-z][\w.-]+ ?=[^`]*"
)
# A table may have such a name too, so it counts only among ordinary words.
_WORD = rf"{_VERBS}|tolerate|connect|adaptive"
_IN_PROSE = r"(?:^|(?<=[a-z.,;:] ))" + "".join(
    rf"(?<!{word} )"
    for word in ("able", "olumn", "index", "view", "name", "key", "from", "join", "into", "as", "Write")
)
# An option of a my.cnf that has no value looks like any name, and only its sentence tells.
_BARE_OPTION = r"(?<= has )(?=`[\w-]+`\.(?: |$))|(?=`[\w-]+` in its place)"
_OPENING = rf"(?<![\w`.])(?=`(?:{_COMMAND})`)|{_IN_PROSE}(?=`(?:{_WORD})`)|{_BARE_OPTION}"
# page/base.js uses the same pattern, so it has only what both languages read alike.
QUOTED = re.compile(rf"(?:{_OPENING})`([^`]+)`(?![\w`]|\.`)")


def pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The text in parts, each with whether it is a command. A command comes without its backticks."""
    return ((part, place % 2 == 1) for place, part in enumerate(QUOTED.split(text)) if part)
