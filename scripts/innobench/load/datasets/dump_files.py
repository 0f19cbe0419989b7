"""The files of a dump: reading them, and finding those that they read in turn."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from innobench.load.datasets.parts import Making
from innobench.sqltext import subjects
from innobench.sqltext.splitter import Statement, Unfinished, split
from innobench.sqltext.subjects import Reference, Subject
from innobench.util.errors import InputError
from innobench.util.text import first_lines, printable
from innobench.util.unpacking import UNREADABLE, unpacked, version_of

_NOT_TEXT = (b"PK\3\4", b"\x28\xb5\x2f\xfd")
_FROZEN = "[0-9a-f]" * 16 + "-"
_MOST_DEPTH = 16


class Step(NamedTuple):
    """A statement, what it is about, and the file that it reads, as the dump names it."""

    statement: Statement
    subject: Subject
    reads: str | None = None
    references: frozenset[Reference] = frozenset()
    versioned_columns: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Outline:
    """A file's steps without their text, and without repetition."""

    steps: list[Step]
    text_bytes: int
    making: Making


def shown(path: Path) -> str:
    """Its name as the user knows it, without the hash that a campaign's copy has."""
    return printable(re.sub(f"^{_FROZEN}", "", path.name))


@contextmanager
def opened(path: Path, *, text: bool = True) -> Iterator[IO[bytes]]:
    try:
        with unpacked(path, text=text) as file:
            yield file
    except UNREADABLE as error:
        advice = "Check that the dump is whole, or make it again."
        if isinstance(error, FileNotFoundError):
            advice = "Paths in a suite are relative to the suite file."
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}", advice) from None


def _steps(path: Path, lines: Iterable[bytes]) -> Iterator[Step]:
    try:
        for statement in split(lines):
            if statement.command in ("quit", "exit"):
                return
            yield Step(statement, subjects.subject_of(statement.text, statement.command), subjects.file_of(statement))
    except Unfinished as error:
        raise InputError(f"{shown(path)}: {error}", "The file may have been cut short.") from None


def steps(path: Path) -> Iterator[Step]:
    with opened(path) as file:
        yield from _steps(path, file)


@lru_cache(maxsize=4096)
def _digest(path: Path, _version: object) -> str:
    with opened(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(path: Path) -> str:
    return _digest(path, version_of(path))


@lru_cache(maxsize=4096)
def _outline(path: Path, _version: object) -> Outline:
    size, making = 0, Making()

    def lines(file: IO[bytes]) -> Iterator[bytes]:
        nonlocal size
        for line in file:
            if not size and (b"\0" in line[:8] or line.startswith(_NOT_TEXT)):
                raise InputError(f"{shown(path)} is not SQL text", "Give it as UTF-8, plain or in gzip, xz or bzip2.")
            making.read_line(line, size)
            size += len(line)
            yield line

    kept: list[Step] = []
    seen: set[object] = set()
    with opened(path) as file:
        for statement, subject, reads, *_ in _steps(path, lines(file)):
            if reads or subject.kind == "use":
                seen.clear()
            making.read_statement(subject, statement.text)
            if (facts := (subject, reads, subjects.references(statement.text))) not in seen:
                seen.add(facts)
                columns = subjects.versioned_columns(subject, statement.text)
                kept.append(Step(statement._replace(text=b""), *facts, columns))
    return Outline(kept, size, making)


def outline(path: Path) -> Outline:
    return _outline(path, version_of(path))


def _beside(name: str, dump: Path, reader: Path) -> Path | None:
    """Only in the dump's folder and below, so that a stranger's dump cannot read this host's other files.

    The name may be a path on another machine, so its leading folders are dropped one by one.
    """
    parts = [part for part in re.split(r"[/\\]+", name) if part]
    tails = [Path(*parts[start:]) for start in range(len(parts))]
    with suppress(OSError, ValueError):
        places = [folder / tail for tail in tails for folder in (dump.parent, reader.parent)]
        copies = [path for path in dump.parent.glob(f"{_FROZEN}*") if parts[-1:] == [shown(path)]]
        for path in places + (copies if len(copies) == 1 else []):
            if path.is_file() and path.resolve().is_relative_to(dump.parent.resolve()):
                return path
    return None


class DumpFiles:
    """The files that a suite lists, and in `sourced` those that they read, by the names that they use for them."""

    def __init__(self, paths: Sequence[Path], stated: Mapping[str, Path]) -> None:
        self.paths = paths
        self.sourced: dict[str, Path] = {}
        self.scripts = list(paths)
        missing: dict[str, str] = {}
        for number, dump in enumerate(paths):
            for path, step in self.walk(number, lambda path: outline(path).steps):
                if step.reads is None or (name := self._name(number, step.reads)) in self.sourced:
                    continue
                if found := stated.get(name) or _beside(step.reads, dump, path):
                    self.sourced[name] = found
                    self.scripts += [found] if step.statement.command else []
                else:
                    missing.setdefault(name, printable(f"{shown(path)}:{step.statement.line} reads {step.reads}"))
        if missing:
            example = f"sourced = [{{ name = '{printable(next(iter(missing)))}', file = \"PATH\" }}]"
            raise InputError(
                f"{shown(paths[0])} needs files that are not in its folder",
                *first_lines(list(missing.values()), 20),
                f"Put them there, or name each under [dataset]: {example}",
            )

    @staticmethod
    def _name(number: int, name: str) -> str:
        """Two listed files may each have a file of one name beside them."""
        return f"{number + 1}:{name}" if number else name

    def file(self, number: int, name: str) -> Path:
        return self.sourced[self._name(number, name)]

    def walk(self, number: int, read: Callable[[Path], Iterable[Step]]) -> Iterator[tuple[Path, Step]]:
        """The steps of one listed file, and of those that it sources, in the order in which they run."""

        def within(chain: list[Path]) -> Iterator[tuple[Path, Step]]:
            if len(chain) > _MOST_DEPTH:
                raise InputError(f"{shown(chain[-1])} sources itself, directly or not", "Remove that `source` line.")
            for step in read(chain[-1]):
                yield chain[-1], step
                if step.statement.command == "source" and self._name(number, step.reads or "") in self.sourced:
                    yield from within([*chain, self.file(number, step.reads or "")])

        return within([self.paths[number]])
