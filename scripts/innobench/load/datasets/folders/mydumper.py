"""The folder that mydumper writes. The name of each file tells its database and what it holds."""

import re
from collections.abc import Iterable, Iterator

from innobench.load.datasets.folders.model import Files, Folder, Item
from innobench.sqltext.splitter import Statement, Unfinished
from innobench.sqltext.subjects import subject_of
from innobench.util.errors import InputError
from innobench.util.text import listing, printable

_TABLESPACES = "all-schema-create-tablespace"
# Files without such an ending hold rows. A view may call a function, and no trigger must see the rows arrive.
_ORDER = ("-schema-create", "-schema-sequence", "-schema", "", "-schema-post", "-schema-view", "-schema-triggers")
_NAME = re.compile(rf"(?P<stem>.*?)(?P<kind>{'|'.join(_ORDER)})\.sql(?:\.\w+)?", re.DOTALL)
_SQL_MODE = re.compile(rb"^SQL_MODE\s*=\s*('[\w,]*')", re.MULTILINE | re.IGNORECASE)
_NAMED = 5


def split(lines: Iterable[bytes]) -> Iterator[Statement]:
    """There is no DELIMITER: a statement ends where a line ends with a semicolon. Inside one, a space follows it."""
    parts: list[bytes] = []
    first = 0
    for number, line in enumerate(lines, 1):
        if not parts and (not line.strip() or line.startswith(b"-- ")):
            continue
        first = first if parts else number
        parts.append(line)
        if line.endswith(b";\n"):
            if text := b"".join(parts)[:-2].strip():
                yield Statement(first, text)
            parts.clear()
    if parts:
        raise Unfinished(f"the statement on line {first} has no end")


def made(files: Files) -> bool:
    return any(name.startswith("metadata.partial") or name == "metadata" or "-schema.sql" in name for name in files)


def _databases(files: Files, names: Iterable[re.Match[str]]) -> dict[str, str]:
    """By what stands for each in the names of files, which is mydumper_0 and so on for an unusual name."""
    found = {}
    for name in (name for name in names if name["kind"] == "-schema-create"):
        with files[name[0]].opened() as file:
            made = (subject_of(line) for line in file)
            found[name["stem"]] = next((new.database for new in made if new.kind == "database"), name["stem"])
    return found


def read(files: Files, name: str) -> Folder:
    if "metadata" not in files:
        raise InputError(
            f"{name} is a dump that mydumper has not finished: it lacks the file metadata",
            "Copy the whole folder again, or make a new dump.",
        )
    names = [found for file in files if (found := _NAME.fullmatch(file)) and found["stem"] != _TABLESPACES]
    databases = _databases(files, names)
    if unknown := [printable(found[0]) for found in names if not found["kind"] and "." not in found["stem"]]:
        raise InputError(
            f"{name} holds files that mydumper did not write: {listing(unknown, _NAMED)}", "Move them away."
        )
    items = [Item(source) for file, source in files.items() if file.startswith(f"{_TABLESPACES}.sql")]
    for found in sorted(names, key=lambda found: _ORDER.index(found["kind"])):
        # Older releases leave a dot in the name of a database as it is.
        stems = (stem for stem in databases if f"{found['stem']}.".startswith(f"{stem}."))
        stem = max(stems, key=len, default=found["stem"].partition(".")[0])
        items.append(Item(files[found[0]], "" if found["kind"] == "-schema-create" else databases.get(stem, stem)))
    mode = _SQL_MODE.search(b"".join(files["metadata"].blocks()))
    return Folder(files, ["SET NAMES binary", *([f"SET sql_mode = {mode[1].decode()}"] if mode else [])], items, split)
