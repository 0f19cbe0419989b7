"""The files of a dump: reading them, and finding those that they read in turn."""

import re
import tarfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple, cast

from innobench.load.datasets import folders
from innobench.load.datasets.folders import packing
from innobench.load.datasets.folders.model import Folder
from innobench.load.datasets.parts import Making
from innobench.load.datasets.source import FROZEN, Source, shown
from innobench.load.sql import quote_name
from innobench.sqltext import subjects
from innobench.sqltext.splitter import Statement, Unfinished, split
from innobench.sqltext.subjects import Reference, Subject
from innobench.util.errors import InputError
from innobench.util.paths import is_file
from innobench.util.text import first_lines, printable
from innobench.util.unpacking import version_of

_NOT_TEXT = (b"PK\3\4", b"\x04\x22\x4d\x18", b"7z\xbc\xaf")
_FOLDER_SESSION = "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO', foreign_key_checks = 0"
_MOST_DEPTH = 16


class Step(NamedTuple):
    """A statement, what it is about, and the file that it reads, as the dump names it.

    In a folder, `file` is the name of the one that holds the statement, and `rows` is the one that it loads.
    """

    statement: Statement
    subject: Subject
    reads: str | None = None
    references: frozenset[Reference] = frozenset()
    versioned_columns: frozenset[str] = frozenset()
    file: str = ""
    rows: Source | None = None


@dataclass(frozen=True)
class Outline:
    """A file's steps without their text, and without repetition."""

    steps: list[Step]
    text_bytes: int
    making: Making


def _steps(source: Source, statements: Iterable[Statement]) -> Iterator[Step]:
    try:
        for statement in statements:
            if statement.command in ("quit", "exit"):
                return
            yield Step(statement, subjects.subject_of(statement.text, statement.command), subjects.file_of(statement))
    except Unfinished as error:
        raise InputError(f"{source.name}: {error}", "The file may have been cut short.") from None


def _lines(source: Source, see: Callable[[bytes], None]) -> Iterator[bytes]:
    with source.opened() as file:
        if packing.is_tar(start := cast(BufferedReader, file).peek(tarfile.BLOCKSIZE)):
            raise InputError(f"{source.name} is a compressed tar file", "Unpack it, and give the dump that it holds.")
        if b"\0" in start[:8] or start.startswith(_NOT_TEXT):
            raise InputError(f"{source.name} is not SQL text", "Give it as UTF-8, plain or in gzip, xz, bzip2 or zstd.")
        for line in file:
            see(line)
            yield line


def _rows_for(step: Step, folder: Folder, reader: Source) -> Source:
    """mydumper may name the file as it was before it was compressed."""
    name = (step.reads or "").rpartition("/")[2]
    known = (folder.files[name + ending] for ending in ("", ".gz", ".zst") if name + ending in folder.files)
    if step.statement.command or not (found := next(known, None)):
        cause = printable(f"{reader.name} reads {name}, which is not among the rows in its folder")
        raise InputError(cause, "Copy the whole folder again, or make a new dump.")
    return found


def _folder_steps(folder: Folder, see: Callable[[bytes], None]) -> Iterator[Step]:
    def own(text: bytes, file: str = "", rows: Source | None = None) -> Step:
        return Step(Statement(1, text), subjects.subject_of(text), file=file, rows=rows)

    yield from (own(text.encode()) for text in (_FOLDER_SESSION, *folder.session))
    used = ""
    for source, database, load in folder.items:
        if database and database != used:
            yield own(f"USE {quote_name(database)}".encode(), source.name)
        used = database
        if load:
            yield own(load, source.name, source)
            continue
        for step in _steps(source, folder.split(_lines(source, see))):
            rows = None if step.reads is None else _rows_for(step, folder, source)
            yield step._replace(reads=None, file=source.name, rows=rows)


def steps(path: Path, see: Callable[[bytes], None] = lambda _line: None) -> Iterator[Step]:
    """Of a file or a folder. `see` gets each line of SQL."""
    if packing.is_folder(path):
        return _folder_steps(folders.read(path), see)
    return _steps(Source(path), split(_lines(Source(path), see)))


@lru_cache(maxsize=4096)
def _digest(path: Path, _version: object) -> str:
    try:
        return packing.digest(path)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def digest(path: Path) -> str:
    return _digest(path, version_of(path))


@lru_cache(maxsize=4096)
def _outline(path: Path, _version: object) -> Outline:
    size, making = 0, Making()
    if folder := folders.read(path) if packing.is_folder(path) else None:
        making = Making(server_version=folder.server_version, held=set(folder.held), expected=set(folder.expected))

    def see(line: bytes) -> None:
        nonlocal size
        if not folder:
            making.read_line(line, size)
        size += len(line)

    kept: list[Step] = []
    seen: set[object] = set()
    for step in steps(path, see):
        statement, subject, reads, *_ = step
        if reads or subject.kind == "use":
            seen.clear()
        size += folder.size_of(step.rows) if folder and step.rows else 0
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
        copies = [path for path in dump.parent.glob(f"{FROZEN}*") if parts[-1:] == [shown(path)]]
        for path in places + (copies if len(copies) == 1 else []):
            if is_file(path) and path.resolve().is_relative_to(dump.parent.resolve()):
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
