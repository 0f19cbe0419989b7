"""What the user states about the logs, for all of them or for those that match a pattern."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Generic, Literal, TypeVar, cast, get_args

from innobench.jobs.importer.names import parse_engine
from innobench.model.engine import Engine
from innobench.util.errors import InputError, parsed
from innobench.util.units import MIB, TIB, parse_size

_Value = TypeVar("_Value")
Repeatable = list[str] | None
Role = Literal["workload", "contender", "repeat"]


def matches(pattern: str, name: PurePosixPath) -> bool:
    """A pattern matches whole components anywhere in the path, so `old` and `old/*` both select a folder."""
    return fnmatchcase(f"/{name}/", f"*/{pattern.removeprefix('./').strip('/')}/*")


@dataclass(frozen=True)
class Hint(Generic[_Value]):
    """`PATTERN=VALUE` overrules the files that it matches. A bare `VALUE` is for the files that do not tell."""

    option: str
    rules: Sequence[tuple[str, _Value]]
    fallback: _Value | None

    def choose(self, name: PurePosixPath, told: _Value | None) -> _Value | None:
        for pattern, value in self.rules:
            if matches(pattern, name):
                return value
        return self.fallback if told is None else told

    def overrules(self, name: PurePosixPath) -> bool:
        return any(matches(pattern, name) for pattern, _ in self.rules)


def _hint(option: str, given: Repeatable, convert: Callable[[str], _Value]) -> Hint[_Value]:
    rules, bare = [], []
    for text in given or ():
        pattern, _, value = text.partition("=") if "=" in text else ("", "", text)
        converted = parsed(option, convert, value)
        if pattern:
            rules.append((pattern, converted))
        else:
            bare.append(converted)
    if len(bare) > 1:
        raise InputError(f"{option} has several values for the same logs", f"Write each as {option} 'PATTERN=VALUE'.")
    return Hint(option, rules, bare[0] if bare else None)


def size(text: str) -> int:
    if not MIB <= (amount := parse_size(text)) <= 1024 * TIB:
        raise ValueError(f"{text!r} is not between 1M and 1024T; write it with its unit, like 512M or 2G")
    return amount


def _name(text: str) -> str:
    if not 0 < len(text.strip()) <= 80 or not text.isprintable():
        raise ValueError(f"{text!r} is not a name of 1 to 80 printable characters")
    return text.strip()


@dataclass(frozen=True)
class Treatment:
    """One `--treat NAME=ROLE`. The pattern finds the name as whole words, in a file or folder name in lower case."""

    name: str
    pattern: re.Pattern[str]
    role: Role


def _treatment(text: str) -> Treatment:
    name, _, role = text.rpartition("=")
    if role not in get_args(Role) or not re.search(r"[^\W_]", name):
        raise ValueError(f"{text!r} is not NAME=workload, NAME=contender or NAME=repeat")
    letter = r"[^\W_]"
    special = {"*": f"{letter}*", "?": letter, "-": "[-_]", "_": "[-_]"}
    pieces = (special.get(piece, re.escape(piece)) for piece in re.sub(r"\*+", "*", name.lower().strip("/")))
    return Treatment(name, re.compile(rf"(?<!{letter}){''.join(pieces)}(?!{letter})"), cast(Role, role))


@dataclass(frozen=True)
class Hints:
    engine: Hint[Engine]
    tier: Hint[int]
    workload: Hint[str]
    label: Hint[str]
    network: bool
    exclude: Sequence[str]
    dataset_bytes: int | None
    treat: Sequence[Treatment]

    def check_patterns(self, names: Sequence[PurePosixPath]) -> None:
        """A pattern that matches nothing is a typing mistake, which would otherwise misplace runs silently."""
        hints = (self.engine, self.tier, self.workload, self.label)
        patterns = [(hint.option, pattern) for hint in hints for pattern, _ in hint.rules]
        for option, pattern in [*patterns, *(("--exclude", pattern) for pattern in self.exclude)]:
            if names and not any(matches(pattern, name) for name in names):
                raise InputError(
                    f"{option}: no file matches {pattern!r}",
                    f"Patterns apply to names like {names[0]}.",
                    "Write '*=' before a value that has an equals sign of its own." if option == "--label" else "",
                )
        for treatment in self.treat:
            if names and not any(treatment.pattern.search(part.lower()) for name in names for part in name.parts):
                raise InputError(
                    f"--treat: no file or folder has {treatment.name!r} in its name",
                    f"Give whole words from one file or folder name, in a path like {names[0]}.",
                )


def parse_hints(
    engine: Repeatable = None,
    tier: Repeatable = None,
    workload: Repeatable = None,
    label: Repeatable = None,
    network: bool = False,
    exclude: Repeatable = None,
    dataset_size: str | None = None,
    treat: Repeatable = None,
) -> Hints:
    dataset_bytes = None if dataset_size is None else parsed("--dataset-size", size, dataset_size)
    return Hints(
        _hint("--engine", engine, parse_engine),
        _hint("--tier", tier, size),
        _hint("--workload", workload, _name),
        _hint("--label", label, _name),
        network,
        exclude or (),
        dataset_bytes,
        [parsed("--treat", _treatment, text) for text in treat or ()],
    )
