"""Splitting a SQL dump into statements as the mysql client does, holding one statement at a time."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_DELIMITER = re.compile(rb"\s*delimiter[ \t]+(\S+)\s*", re.IGNORECASE)
_BOM = b"\xef\xbb\xbf"

# What ends each kind of quotation or comment, given how it began.
_ENDS = {
    b"'": re.compile(rb"(?:[^'\\]++|\\.)*+'", re.DOTALL),
    b'"': re.compile(rb'(?:[^"\\]++|\\.)*+"', re.DOTALL),
    b"`": re.compile(rb"[^`]*+`"),
    b"/*": re.compile(rb".*?\*/", re.DOTALL),
}


class Statement(NamedTuple):
    line: int
    text: bytes


class Unfinished(ValueError):
    """The text ends inside a quotation or a comment."""


def _openers(delimiter: bytes) -> re.Pattern[bytes]:
    """Comments that the server executes (`/*!`, `/*M!`, `/*+`) are not openers: they stay in the statement.

    MariaDB's sandbox marker looks like one, but is meant for its client.
    """
    return re.compile(re.escape(delimiter) + rb"""|['"`#]|--(?=\s|$)|/\*(?![!+]|M!(?!999999))""")


def split(lines: Iterable[bytes]) -> Iterator[Statement]:
    """Statements without their comments and delimiter, each with the number of its first line."""
    delimiter, openers = b";", _openers(b";")
    parts: list[bytes] = []
    inside: bytes | None = None
    first = opened = 0

    def keep(text: bytes) -> None:
        nonlocal first
        if parts or text.strip():
            first = first if parts else number
            parts.append(text)

    for number, line in enumerate(lines, 1):
        line = line.removeprefix(_BOM) if number == 1 else line
        if not parts and not inside and (change := _DELIMITER.fullmatch(line)):
            delimiter, openers = change[1], _openers(change[1])
            continue
        position = 0
        while position < len(line):
            if inside:
                end = _ENDS[inside].match(line, position)
                stop = end.end() if end else len(line)
                keep(b" " if inside == b"/*" else line[position:stop])
                position, inside = stop, None if end else inside
                continue
            found = openers.search(line, position)
            keep(line[position : found.start() if found else None])
            if not found:
                break
            position = found.end()
            if found[0] == delimiter:
                if parts:
                    yield Statement(first, b"".join(parts).strip())
                parts.clear()
            elif found[0] in _ENDS:
                inside, opened = found[0], number
                keep(b" " if inside == b"/*" else inside)
            else:
                keep(b"\n")
                break
    if inside:
        raise Unfinished(f"the {inside.decode()} on line {opened} is never closed")
    if parts:
        yield Statement(first, b"".join(parts).strip())
