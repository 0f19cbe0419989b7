"""A my.cnf as a list of lines, each with its origin and its fate.

`text_of` is the only writer of innobench's remarks, and `lines_of` is their only reader.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from string import whitespace

from innobench.model.engine import Engine
from innobench.settings.options import FILE, MAX_OPTIONS, Option, normal_name, objection_to
from innobench.util.errors import InputError
from innobench.util.text import first_lines

_REMARK = "# innobench: "
_WAS = f"{_REMARK}this was "
_GROUP = re.compile(r"\[([^\]]*)\].*")
_SERVER_GROUP = re.compile(r"server|client-server|galera|(?:mysqld|mariadbd?)(?:-\d+\.\d+)?")
_BEFORE_COMMENT = re.compile(r"""(?:[^#"']|"(?:[^"\\]|\\.?)*+"?|'(?:[^'\\]|\\.?)*+'?)*+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "s": " ", '"': '"', "'": "'", "\\": "\\"}


class Fate(Enum):
    """What became of a line, and how that is written. Campaigns store these words, so they must not change."""

    # An include: `text` is a file that it names, or the whole line if it names nothing that can be read.
    PASTED = _REMARK + "pasted from {text}"
    ABSENT = _REMARK + "could not read {text}"
    NOT_FOLLOWED = _REMARK + "the line was {text}"
    # The benchmark's servers run without it. Here and in the next two, `text` is only the option's name.
    SET_ASIDE = _REMARK + "set aside {text} ({reason})"
    # Its value may be secret, so it is missing from an imported file, or from the file that `upgrade` hands over.
    LEFT_OUT = _REMARK + "left out {text}"
    TO_COPY = _REMARK + "copy this line from your own file: {text}"
    # `upgrade` translated it into the lines that follow it, or dropped it.
    REWRITTEN = _REMARK + "{reason}\n" + _WAS + "{text}"
    NOTE = _REMARK + "{text}"
    # Servers read only these. A line that innobench adds is one too, with the origin of the line that led to it.
    KEPT = "{text}"


def _pattern(fate: Fate) -> re.Pattern[str]:
    pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*)", re.escape(fate.value))
    # A reason in brackets has none of its own, or a long line of brackets would take minutes to read.
    return re.compile(pattern.replace(r".*)\)", r"[^(]*)\)"))


# The first that matches counts.
_PATTERNS = {fate: _pattern(fate) for fate in Fate}
_ONE_LINE = re.compile(f"((?:{_REMARK}.*\n(?={_WAS}))?.*)\n")


@dataclass(frozen=True)
class Line:
    """`group` is the one that the line stands in, or that it opens.

    Its origin is line `number` of an included `file`, or else of the main file. A rendered text does not keep that.
    """

    text: str
    fate: Fate = Fate.KEPT
    reason: str = ""
    group: str | None = None
    file: str = field(default="", compare=False)
    number: int = field(default=0, compare=False)

    def becomes(self, text: object, fate: Fate = Fate.KEPT, reason: str = "") -> "Line":
        """A line in its place, with its origin."""
        return replace(self, text=str(text), fate=fate, reason=reason)

    @cached_property
    def _code(self) -> str:
        return match[0] if self.fate is Fate.KEPT and (match := _BEFORE_COMMENT.match(self.text)) else ""

    @property
    def written(self) -> str:
        """What a server reads of it: no comment, and nothing of a line that is not kept."""
        return self._code.strip()

    @cached_property
    def option(self) -> Option | None:
        name, equals, value = (part.strip(whitespace) for part in self._code.partition("="))
        if not re.fullmatch(r"[\w.-]+", name):
            return None
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
            value = value[1:-1]
        value = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), value)
        return Option(normal_name(name), value if equals else None, FILE)

    @property
    def opens_group(self) -> bool:
        return self.fate is Fate.KEPT and bool(_GROUP.fullmatch(self.text.strip()))

    @property
    def for_a_server(self) -> bool:
        return bool(_SERVER_GROUP.fullmatch(self.group or ""))

    @property
    def is_directive(self) -> bool:
        return self.written.startswith("!")

    @property
    def is_garbled(self) -> bool:
        """Whether it had bytes that are not UTF-8, outside its comment."""
        return "\N{REPLACEMENT CHARACTER}" in self.written

    @property
    def problem(self) -> str | None:
        """Why this line cannot be read."""
        if self.written[:1] in ("", ";") or self.opens_group:
            return None
        if self.is_directive:
            return "it has bytes that are not UTF-8; save the file as UTF-8" if self.is_garbled else None
        if self.written[0] == "[":
            return "its group has no closing bracket"
        if not self.option:
            return "it is not an option" if self.for_a_server or self.group is None else None
        return "it stands before any group; put [mysqld] above it" if self.group is None else None

    @property
    def place(self) -> str:
        """Enough to find it by, and no value."""
        place = f"Line {self.number}" if self.number else "A line"
        place += f" of {self.file}" if self.file else ""
        beginning = re.match(r"\[[\w.-]*|!?[\w.-]+(?=\s*=|\s+\S)", self.written)
        return f"{place}, which begins {beginning[0][:60]!r}" if beginning else place


def as_one_file(lines: Iterable[Line]) -> list[Line]:
    """Each line in the group of the header above it, which changes when lines are pasted in or left out."""
    group, placed = None, []
    for line in lines:
        if line.opens_group:
            group = line.text.strip()[1:].partition("]")[0].strip().lower()
        placed.append(replace(line, group=group))
    return placed


def text_of(lines: Iterable[Line]) -> str:
    return "".join(line.fate.value.format(text=line.text, reason=line.reason) + "\n" for line in lines)


def lines_of(text: str, file: str = "") -> list[Line]:
    """Reads a user's text as the servers do, and a text from `text_of` as the lines that it was made from."""
    lines, number = [], 1
    for written in _ONE_LINE.findall(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).removesuffix("\n") + "\n"):
        fate, match = next((fate, match) for fate in Fate if (match := _PATTERNS[fate].fullmatch(written)))
        lines.append(Line(match["text"], fate, match.groupdict().get("reason", ""), file=file, number=number))
        number += 1 + written.count("\n")
    return as_one_file(lines)


def groups_of(engine: Engine) -> set[str]:
    dialect, series = engine.traits.dialect, "{}.{}".format(*engine.release)
    return {*dialect.groups, *dialect.programs, *(f"{program}-{series}" for program in dialect.programs)}


def options_in(lines: Iterable[Line], engine: Engine) -> list[Option]:
    """The options that this engine would read."""
    groups = groups_of(engine)
    return [line.option for line in lines if line.group in groups and line.option]


def read_file(text: str, engine: Engine) -> list[Option]:
    return options_in(lines_of(text), engine)


def refuse_lines(lines: list[Line], objection: Callable[[Line], str | None] = lambda _: None) -> None:
    """Names at once all lines that cannot be read, or to which there is an objection."""
    if named := [f"{line.place}: {why}." for line in lines if (why := line.problem or objection(line))]:
        raise InputError(
            "the my.cnf has lines that cannot be used",
            *first_lines(named, 20),
            "Remove these lines from it, or correct them.",
        )


def _danger(line: Line) -> str | None:
    if line.is_directive:
        return "it reads another file"
    return objection_to(line.option) if line.option and line.for_a_server else None


def check_file(lines: list[Line]) -> None:
    """Refuse a my.cnf with any line that must not reach a server. Groups for other programs are never passed on."""
    refuse_lines(lines, _danger)
    if (count := sum(bool(line.option) and line.for_a_server for line in lines)) > MAX_OPTIONS:
        raise InputError(f"the my.cnf has {count} options under [mysqld]", f"The limit is {MAX_OPTIONS}.")
