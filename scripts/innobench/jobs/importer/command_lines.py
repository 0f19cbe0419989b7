"""The command that made a run, where a script echoed it into the log."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from innobench.results.sysbench import OPTIONS_TITLE

_COMMAND = re.compile(r"(?<![^\s/])sysbench((?: +\S+)*? +run(?: +\S+)*) *$", re.MULTILINE)
_OPTION = re.compile(r"--([a-z][\w-]{0,40})(?:=(\S*))?")
_SCRIPT = re.compile(r"(?:--test=)?(?!-)(?:\S*/)?([A-Za-z_][\w-]{0,59})(?:\.lua)?")
# Where to connect, how long and how hard to run, and what to print. None of them changes a transaction.
_NOT_OF_THE_WORK = re.compile(
    r"(?:mysql|pgsql|report|warmup|thread|luajit|tx)-.*|(?:num-)?threads|(?:max-)?time|events|max-requests|rate|test"
    r"|db-(?:driver|debug)|percentile|histogram|verbosity|debug|rand-(?:seed|init)|forced-shutdown|config-file"
)
_SWITCHES = {"": "on", "true": "on", "false": "off"}


class CommandLine(NamedTuple):
    """`options` are those that shape the work, sorted and spelled like `range-size=100`."""

    script: str | None
    options: tuple[str, ...]

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.script, *self.options) if self.script else self.options


def command_lines(text: str) -> list[CommandLine | None]:
    """For each run of a log, the last command before it. The text must be masked, as values go into names."""
    found = []
    for before in text.split(OPTIONS_TITLE)[:-1]:
        lines = re.sub(r"\\\n|\t", " ", before[-20_000:])
        commands = _COMMAND.findall(lines)
        found.append(_parse(re.sub(r"['\"]", "", commands[-1])) if commands else None)
    return found


def _parse(arguments: str) -> CommandLine | None:
    scripts, options = [], {}
    for argument in re.split(r"\d?[|>;&]", arguments)[0].split():
        option = _OPTION.fullmatch(argument)
        if option and not _NOT_OF_THE_WORK.fullmatch(name := option[1].replace("_", "-")):
            value = re.sub(r"[^\w.?-]", "_", option[2] or "")[:40]
            options[name] = _SWITCHES.get(value, value)
        elif argument != "run" and (script := _SCRIPT.fullmatch(argument)):
            scripts.append((".lua" in argument or bool(re.match("oltp|select_|bulk_|--test", argument)), script[1]))
    if not (named := [name for is_script, name in scripts if is_script]):
        return None
    # Before 1.0, `oltp` was every test, and its options said which.
    script_name = None if named[0] == "oltp" else named[0]
    return CommandLine(script_name, tuple(f"{name}={value}" for name, value in sorted(options.items())))


def telling_parts(commands: Sequence[CommandLine]) -> set[str]:
    """The scripts and options that some of the commands have, and others lack."""
    first, *others = (set(command.parts) for command in commands)
    return first.union(*others) - first.intersection(*others)
