"""Reading a user's my.cnf, and making one text of it and the files that it includes."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from innobench.settings.option_file import REMARK, FileLine, check_size, lines_of
from innobench.settings.options import MAX_FILE_BYTES
from innobench.util.errors import InputError
from innobench.util.text import listing, printable

_DEEPEST = 10  # as in the servers
_DIRECTIVE = re.compile(r"\s*!\s*include(dir)?\s+(.*\S)\s*")
_PASTED, _ABSENT, _UNREAD = "pasted from ", "could not read ", "the line was "
# The comments that `notes_on_includes` reads.
ON_INCLUDES = (REMARK + _PASTED, REMARK + _ABSENT)


def read_my_cnf(path: Path) -> str:
    """Its text with every secret in it, so it must not be stored as it is. Servers take any bytes in a comment."""
    if not path.is_file():
        raise InputError(f"there is no file {path}", "Paths in a suite are relative to the suite file.")
    with path.open("rb") as stream:
        raw = stream.read(MAX_FILE_BYTES + 1)
    check_size(len(raw))
    try:
        text = raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    if "\0" in text:
        raise InputError(f"{path} is not a text file", "If it is compressed, unpack it. Otherwise save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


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


def _included(line: FileLine, directive: re.Match[str], stack: list[Path]) -> Iterator[str]:
    if len(stack) > _DEEPEST or not (found := _find(Path(directive[2]), stack, folder=bool(directive[1]))):
        yield f"{REMARK}{_ABSENT}{printable(directive[2])}"
        yield f"{REMARK}{_UNREAD}{printable(line.text.strip())}"
        return
    files = sorted(found.glob("*.cnf")) if directive[1] else [found]
    for path in files:
        if _is_new_file(path, stack):
            yield f"{REMARK}{_PASTED}{_shown(path, stack[0])}"
            yield from _pasted([*stack, path])
        else:
            yield f"{REMARK}{_ABSENT}{_shown(path, stack[0])}"
    if not files:
        yield f"{REMARK}{_ABSENT}{_shown(found / '*.cnf', stack[0])}"
    elif line.group:
        yield f"[{line.group}]"


def _pasted(stack: list[Path]) -> Iterator[str]:
    for line in lines_of(read_my_cnf(stack[-1])):
        directive = _DIRECTIVE.fullmatch(line.text)
        yield from _included(line, directive, stack) if directive else [line.text]


def flatten(path: Path) -> str:
    """The file with each include pasted in, or named as absent, in a comment."""
    lines, size = [], 0
    for line in _pasted([path.absolute()]):
        lines.append(line)
        check_size(size := size + len(line.encode()) + 1)
    return "\n".join(lines) + "\n"


def with_unread_includes(text: str) -> str:
    """With the includes that could not be read here, since production has those files."""
    return re.sub(f"^{REMARK}{_UNREAD}", "", text, flags=re.MULTILINE)


def notes_on_includes(text: str) -> list[str]:
    """What `flatten` did, from the comments that it left."""
    pasted, absent = (re.findall(f"^{words}(.*)", text, re.MULTILINE) for words in ON_INCLUDES)
    notes = []
    if pasted:
        notes.append(f"These included files were read: {listing(pasted, len(pasted))}.")
    if own := [str(Path(name).parent) for name in pasted if name.startswith("/")]:
        notes.append(
            f"Included files came from {listing(own)} on this host, and may not be "
            "production's. A copy beside the my.cnf is read in their place."
        )
    if absent:
        notes.append(
            f"These includes are absent or cannot be read, so their options are missing: {listing(absent, len(absent))}"
            ". Copy them beside the my.cnf."
        )
    return notes
