"""The lines of a my.cnf, read as the servers read them."""

import re
from dataclasses import dataclass
from string import whitespace

from innobench.model.engine import Engine
from innobench.settings.options import FILE, MAX_FILE_BYTES, MAX_OPTIONS, Option, normal_name, objection_to
from innobench.util.errors import InputError
from innobench.util.text import first_lines

# Begins each comment that innobench writes into a user's file.
REMARK = "# innobench: "

_GROUP = re.compile(r"\[([^\]]*)\].*")
_SERVER_GROUP = re.compile(r"server|client-server|(?:mysqld|mariadbd?)(?:-\d+\.\d+)?")
_BEFORE_COMMENT = re.compile(r"""(?:[^#"']|"(?:[^"\\]|\\.?)*+"?|'(?:[^'\\]|\\.?)*+'?)*+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "s": " ", '"': '"', "'": "'", "\\": "\\"}


@dataclass(frozen=True)
class FileLine:
    """`group` is the one that the line stands in, or that it opens. `text` is as it was written."""

    number: int
    text: str
    group: str | None
    option: Option | None = None
    opens_group: bool = False

    @property
    def for_a_server(self) -> bool:
        return bool(_SERVER_GROUP.fullmatch(self.group or ""))

    @property
    def is_directive(self) -> bool:
        return self.text.lstrip().startswith("!")

    @property
    def written(self) -> str:
        """Without its comment."""
        return _code(self.text).strip()

    @property
    def beginning(self) -> str:
        """Enough to find it by, and no value."""
        return found[0] if (found := re.match(r"\[[\w.-]*|!?[\w.-]+(?=\s*=|\s+\S)", self.written)) else ""

    @property
    def problem(self) -> str | None:
        """Why no server could read this line."""
        text = self.text.strip()
        if not text or text[0] in "#;!" or self.opens_group:
            return None
        if text[0] == "[":
            return "its group has no closing bracket"
        if not self.option:
            return "it is not an option" if self.for_a_server or self.group is None else None
        return "it stands before any group; put [mysqld] above it" if self.group is None else None


def _code(text: str) -> str:
    match = _BEFORE_COMMENT.match(text)
    return match[0] if match else text


def _option(text: str) -> Option | None:
    name, equals, value = (part.strip(whitespace) for part in _code(text).partition("="))
    if not re.fullmatch(r"[\w.-]+", name):
        return None
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        value = value[1:-1]
    value = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), value)
    return Option(normal_name(name), value if equals else None, FILE)


def lines_of(text: str) -> list[FileLine]:
    group, lines = None, []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", re.sub(r"\A\ufeff|(?:\r\n|\r|\n)\Z", "", text)), 1):
        if header := _GROUP.fullmatch(line.strip()):
            group = header[1].strip().lower()
        lines.append(FileLine(number, line, group, None if header else _option(line), bool(header)))
    return lines


def groups_of(engine: Engine) -> set[str]:
    dialect, series = engine.traits.dialect, "{}.{}".format(*engine.release)
    return {*dialect.groups, *dialect.programs, *(f"{program}-{series}" for program in dialect.programs)}


def read_file(text: str, engine: Engine) -> list[Option]:
    """The options that this engine would read from a my.cnf."""
    groups = groups_of(engine)
    return [line.option for line in lines_of(text) if line.option and line.group in groups]


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"the my.cnf is larger than the limit of {MAX_FILE_BYTES // 1024}K", "Check that it is the right file."
        )


def refuse_lines(problems: dict[FileLine, str | None]) -> None:
    places = {line: f", which begins {line.beginning[:60]!r}" if line.beginning else "" for line in problems}
    if named := [f"Line {line.number}{places[line]}: {why}." for line, why in problems.items() if why]:
        raise InputError(
            "the my.cnf has lines that cannot be used",
            *first_lines(named, 20),
            "Remove these lines from it, or correct them.",
        )


def _danger(line: FileLine) -> str | None:
    if line.is_directive:
        return "it reads another file"
    return objection_to(line.option) if line.option and line.for_a_server else None


def check_file(text: str) -> None:
    """Refuse a my.cnf with any line that must not reach a server. Groups for other programs are never passed on."""
    lines = lines_of(text)
    refuse_lines({line: line.problem or _danger(line) for line in lines})
    if (count := sum(bool(line.option) and line.for_a_server for line in lines)) > MAX_OPTIONS:
        raise InputError(f"the my.cnf has {count} options under [mysqld]", f"The limit is {MAX_OPTIONS}.")
