"""Reading a user's my.cnf, and making one list of lines of it and the files that it includes."""

import os
import re
from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path

from innobench.settings.option_file import Fate, Line, as_one_file, lines_of, text_of
from innobench.settings.options import MAX_FILE_BYTES
from innobench.settings.persisted import PERSISTED, is_persisted, persisted_lines
from innobench.util.errors import InputError
from innobench.util.paths import is_file
from innobench.util.text import decode, listing, printable

_DEEPEST = 10  # as in the servers
_DIRECTIVE = re.compile(r"\s*!\s*include(dir)?\s+(.*\S)\s*")


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"the my.cnf is larger than the limit of {MAX_FILE_BYTES // 1024}K", "Check that it is the right file."
        )


def read_my_cnf(path: Path) -> str:
    """Its text with every secret in it, so it must not be stored as it is. Servers take any bytes in a comment."""
    if not is_file(path):
        raise InputError(f"there is no file {path}", "Paths in a suite are relative to the suite file.")
    with path.open("rb") as stream:
        content = stream.read(MAX_FILE_BYTES + 1)
    _check_size(len(content))
    if "\0" in (text := decode(content, "replace")):
        raise InputError(f"{path} is not a text file", "If it is compressed, unpack it. Otherwise save it as UTF-8.")
    return text


def _find(named: Path, stack: list[Path], *, folder: bool) -> Path | None:
    """A copy of production's tree beside the main file comes before this host's own /etc."""
    beside = [stack[0].parent.joinpath(*named.parts[start:]) for start in range(1, len(named.parts))]
    for place in [*beside, named] if named.is_absolute() else [stack[-1].parent / named, stack[0].parent / named]:
        if os.access(place, os.R_OK) and (place.is_dir() if folder else _is_new_file(place, stack)):
            return place
    return None


def _is_new_file(path: Path, stack: list[Path]) -> bool:
    return os.access(path, os.R_OK) and path.is_file() and not any(path.samefile(above) for above in stack)


def _shown(path: Path, main: Path) -> str:
    """The text is the same wherever the tree is copied to."""
    return printable(str(path.relative_to(main.parent) if path.is_relative_to(main.parent) else path))


def _included(line: Line, directive: re.Match[str], stack: list[Path]) -> Iterator[Line]:
    if len(stack) > _DEEPEST or not (found := _find(Path(directive[2]), stack, folder=bool(directive[1]))):
        yield line.becomes(printable(directive[2]), Fate.ABSENT)
        yield line.becomes(printable(line.text.strip()), Fate.NOT_FOLLOWED)
        return
    files = sorted(found.glob("*.cnf")) if directive[1] else [found]
    for path in files:
        name, readable = _shown(path, stack[0]), _is_new_file(path, stack)
        yield line.becomes(name, Fate.PASTED if readable else Fate.ABSENT)
        if readable:
            yield from _pasted([*stack, path], name)
    if not files:
        yield line.becomes(_shown(found / "*.cnf", stack[0]), Fate.ABSENT)
    elif line.group:
        yield line.becomes(f"[{line.group}]")


def _pasted(stack: list[Path], name: str = "") -> Iterator[Line]:
    text = read_my_cnf(stack[-1])
    for line in persisted_lines(text) if is_persisted(text) else lines_of(text, name):
        directive = line.is_directive and not line.problem and _DIRECTIVE.fullmatch(line.text)
        yield from _included(line, directive, stack) if directive else [line]


def _persisted_beside(path: Path, lines: list[Line]) -> list[Line]:
    beside = path.with_name(PERSISTED)
    switches = [line.option for line in lines if line.option and line.option.variable == "persisted_globals_load"]
    is_read = path == beside or any(line.file == PERSISTED for line in lines)
    if is_read or (switches and switches[-1].is_off) or not beside.exists():
        return []
    if not os.access(beside, os.R_OK):
        return [Line(PERSISTED, Fate.ABSENT)]
    return persisted_lines(text) if (text := read_my_cnf(beside)).strip() else []


def flatten(path: Path) -> list[Line]:
    """The file with each include pasted in, or marked as absent. A mysqld-auto.cnf beside it comes last, and wins."""
    lines, size = [], 0
    for line in _pasted([path.absolute()]):
        lines.append(line)
        _check_size(size := size + len(text_of([line]).encode()))
    return as_one_file([*lines, *_persisted_beside(path, lines)])


def _notes_on_persisted(lines: list[Line]) -> Iterator[str]:
    """They are known by the remark before them, since a stored text does not keep where a line came from."""
    after = dropwhile(lambda line: (line.fate, line.text) != (Fate.PASTED, PERSISTED), lines)
    if names := [line.option.name if line.option else line.text for line in after if _is_an_option(line)]:
        yield f"These options come from {PERSISTED}, and override the my.cnf: {listing(names, len(names))}."


def _is_an_option(line: Line) -> bool:
    return bool(line.option) or line.fate is Fate.SET_ASIDE


def notes_on_includes(lines: list[Line]) -> list[str]:
    pasted, absent = ([line.text for line in lines if line.fate is fate] for fate in (Fate.PASTED, Fate.ABSENT))
    pasted = [name for name in pasted if name != PERSISTED]
    notes = list(_notes_on_persisted(lines))
    if pasted:
        notes.append(f"These included files were read: {listing(pasted, len(pasted))}.")
    if folders := [str(Path(name).parent) for name in pasted if name.startswith("/")]:
        notes.append(
            f"Included files came from {listing(folders)} on this host, and may not be "
            "production's. A copy beside the my.cnf is read in their place."
        )
    if absent:
        notes.append(
            f"These includes are absent or cannot be read, so their options are missing: {listing(absent, len(absent))}"
            ". Copy them beside the my.cnf."
        )
    return notes
