"""Splitting a SQL dump into statements and client commands as the mysql client does, holding one at a time."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from innobench.sqltext.tokens import RULES, rest_of_quote

_DELIMITER = re.compile(rb"""\s*(?:delimiter[ \t]+|\\d[ \t]*)(['"`]?)(\S+)\1(?:\s.*)?""", re.IGNORECASE | re.DOTALL)
_NAMED = re.compile(
    rb"\s*(?:(use(?=`)|(?:use|source|system|charset)(?=[ \t]+\S))"
    rb"|(connect|tee|notee|pager|nopager|prompt|warnings|nowarning|status|rehash|sandbox|quit|exit)(?![^\s;]))",
    re.IGNORECASE,
)
_SHORT = {b".": "source", b"u": "use", b"C": "charset", b"!": "system", b"r": "connect", b"T": "tee", b"P": "pager"}
_SHORT |= {b"R": "prompt", b"q": "quit"}
_SQL_MODE = re.compile(
    rb"(?:/\*!\d*\s*)?SET\s.{0,200}?(?<![\w@])(?:@@)?sql_mode\s*=\s*('[^']*NO_BACKSLASH_ESCAPES)?", re.I | re.S
)


class Statement(NamedTuple):
    """For a command of the client, `command` is its long name and `text` its argument."""

    line: int
    text: bytes
    command: str = ""


class Unfinished(ValueError):
    """The text ends inside a quotation or a comment."""


class _Syntax(NamedTuple):
    """`plain` runs up to the next `mark`, and `ends` has what closes each kind of quotation or comment."""

    plain: re.Pattern[bytes]
    mark: re.Pattern[bytes]
    ends: dict[bytes, re.Pattern[bytes]]


@cache
def _syntax(delimiter: bytes, *, escapes: bool) -> _Syntax:
    """Comments that the server executes (`/*!`, `/*M!`, `/*+`) are not marks: they stay in the statement.

    MariaDB's sandbox marker looks like one, but is meant for its client.
    """
    ends = {quote: rest_of_quote(quote, escapes=escapes) for quote in (b"'", b'"', b"`")}
    comment = rb"%(line_comment)b|%(comment_start)b|/\*(?=M?!999999)" % RULES
    mark = rb"""%b|['"`]|%b|\\[-.!#gGuCrTPRqcWwtnsp]""" % (re.escape(delimiter), comment)
    ordinary = rb"""[^-'"`#/\\%b]*+""" % re.escape(delimiter[:1])
    whole = b"|".join(quote + end for quote, end in ends.items())
    plain = rb"%b(?:(?:%b|(?!%b).)%b)*+" % (ordinary, whole, mark, ordinary)
    closers = {opener: re.compile(end, re.DOTALL) for opener, end in (ends | {b"/*": RULES[b"comment_rest"]}).items()}
    return _Syntax(re.compile(plain, re.DOTALL), re.compile(mark), closers)


def _argument(line: bytes, start: int, command: str, delimiter: bytes) -> tuple[bytes, int]:
    """A command's argument, and where it ends. A shell gets all of the line."""
    end = line.find(delimiter, start) if command != "system" else -1
    end = len(line) if end < 0 else end
    return line[start:end].strip().removesuffix(b";").strip(), end


def split(lines: Iterable[bytes]) -> Iterator[Statement]:
    """Statements without their comments and delimiter, each with the number of its first line."""
    delimiter, escapes = b";", True
    syntax = _syntax(delimiter, escapes=escapes)
    parts: list[bytes] = []
    inside: bytes | None = None
    first = opened = 0

    def keep(text: bytes) -> None:
        nonlocal first
        if parts or text.strip():
            first = first if parts else number
            parts.append(text)

    for number, line in enumerate(lines, 1):
        # Files that were joined into one still have their byte order marks between the statements.
        line, position = line if parts else line.removeprefix(codecs.BOM_UTF8), 0
        while position < len(line):
            if inside:
                end = syntax.ends[inside].match(line, position)
                stop = end.end() if end else len(line)
                keep(b" " if inside == b"/*" else line[position:stop])
                position, inside = stop, None if end else inside
                continue
            if not parts and (change := _DELIMITER.fullmatch(line, position)):
                syntax = _syntax(delimiter := change[2], escapes=escapes)
                break
            if not parts and (named := _NAMED.match(line, position)):
                command = (named[1] or named[2]).decode().lower()
                argument, position = _argument(line, named.end(), command, delimiter)
                yield Statement(number, argument, command)
                continue
            plain = syntax.plain.match(line, position)
            assert plain
            keep(plain[0])
            if not (found := syntax.mark.match(line, plain.end())):
                break
            mark, position = found[0], found.end()
            if mark in (delimiter, b"\\g", b"\\G"):
                if parts:
                    yield Statement(first, text := b"".join(parts).strip())
                    if mode := _SQL_MODE.match(text):
                        syntax = _syntax(delimiter, escapes=(escapes := not mode[1]))
                parts.clear()
            elif mark in syntax.ends:
                inside, opened = mark, number
                keep(b" " if inside == b"/*" else inside)
            elif not mark.startswith(b"\\"):
                keep(b"\n")
                break
            elif command := _SHORT.get(mark[1:], ""):
                argument, position = _argument(line, position, command, delimiter)
                yield Statement(number, argument, command)
            elif mark == b"\\c":
                parts.clear()
    if inside:
        raise Unfinished(f"the {inside.decode()} on line {opened} is never closed")
    if parts:
        yield Statement(first, b"".join(parts).strip())
