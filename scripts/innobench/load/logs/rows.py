"""Exports that are tables: the output of `mysql --batch`, CSV and JSON."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from innobench.load.logs.files import Text
from innobench.util.errors import InputError

Row = dict[str, Any]

SAMPLE_COLUMNS = ("query_sample_text", "sql_text")
MESSAGE_COLUMNS = ("message", "@message", "textpayload", "logfiledata")

_COLUMNS = (*SAMPLE_COLUMNS, *MESSAGE_COLUMNS)
# A title, or a warning of the client, may come before the header.
_LINES_TO_HEADER, _LONGEST_HEADER = 5, 10_000
_HEADER = re.compile(rb'(?:"?[\w@.()*/ -]*"?([\t,;]))*"?[\w@.()*/ -]*"?').fullmatch
_NO_TABLE = re.compile(rb"(?i)\b(?:select|insert|update|delete|replace|create|alter|call)\b|\d Query\t|^# ").search
_JSON = re.compile(rb'\s*(?:\[\s*)*\{\s*"').match
_NEXT_VALUE = re.compile(r"\S").search
_ESCAPE = re.compile(r"\\([nt0\\])")
_ESCAPED = {"n": "\n", "t": "\t", "0": "\0", "\\": "\\"}
_AGAIN = "Export it again with mysql --batch and without --raw, or as CSV or JSON."


def rows_of(text: Text) -> Iterator[Row] | None:
    """If it is a table with statements or events in it. The names of the columns are in lower case."""
    if _JSON(text.start):
        return _json_rows(text)
    for place, line in enumerate(text.start.split(b"\n", _LINES_TO_HEADER)[:_LINES_TO_HEADER]):
        if _NO_TABLE(line):
            break
        if header := _HEADER(line.rstrip(b"\r")[:_LONGEST_HEADER]):
            separator = (header[1] or b"\t").decode()
            names = [name.strip('" ').lower() for name in header[0].decode().split(separator)]
            if set(names) & set(_COLUMNS):
                return _table_rows(text, place + 1, names, separator)
    return None


def value(row: Row, *columns: str) -> str:
    """That of the first column which the row has. It is empty for NULL."""
    found = next((row[column] for column in columns if column in row), None)
    # In a terminal, the mysql client prints a BLOB such as sql_text in hex.
    if columns[-1] == "sql_text" and re.fullmatch(r"0x(?:[0-9A-F]{2})+", str(found)):
        return bytes.fromhex(str(found)[2:]).decode(errors="surrogateescape")
    return "" if found in (None, "NULL", r"\N") else str(found)


def as_bytes(text: str) -> bytes:
    """The bytes that the file had. JSON can also name half of a character, which no statement holds."""
    return re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", text).encode(errors="surrogateescape")


def _table_rows(text: Text, skipped: int, names: list[str], separator: str) -> Iterator[Row]:
    lines = (line.decode(errors="surrogateescape") for line in itertools.islice(text.lines(), skipped, None))
    is_batch = separator == "\t" and not re.search(rb'(?:^|[\t\n])"', text.start)
    csv.field_size_limit(2**31 - 1)
    number = 0
    try:
        for number, fields in enumerate(
            _batch(lines) if is_batch else csv.reader(lines, delimiter=separator, strict=True), 1
        ):
            if any(field.strip() for field in fields):
                if len(fields) != len(names):
                    raise InputError(f"row {number} of {text.path} does not have the columns of its header", _AGAIN)
                yield dict(zip(names, fields, strict=True))
    except csv.Error as error:
        raise InputError(f"row {number + 1} of {text.path} is not valid CSV: {error}", _AGAIN) from None


def _batch(lines: Iterable[str]) -> Iterator[list[str]]:
    for line in lines:
        yield [_ESCAPE.sub(lambda found: _ESCAPED[found[1]], field) for field in line.removesuffix("\n").split("\t")]


def _json_rows(text: Text) -> Iterator[Row]:
    """Of one value or of many, as in JSON Lines."""
    whole, place = b"".join(text.blocks()).decode(errors="surrogateescape"), 0
    decoder = json.JSONDecoder(strict=False)
    try:
        while found := _NEXT_VALUE(whole, place):
            parsed, place = decoder.raw_decode(whole, found.start())
            yield from _rows_in(parsed)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{text.path} is not valid JSON: {error}", "Export it again, and copy all of it.") from None


def _rows_in(parsed: object) -> Iterator[Row]:
    # `aws logs get-query-results` gives a row as a list of its fields.
    if isinstance(parsed, list) and all(
        isinstance(item, dict) and item.keys() == {"field", "value"} for item in parsed
    ):
        parsed = {str(item["field"]): item["value"] for item in parsed}
    if isinstance(parsed, dict):
        row = {name.lower(): item for name, item in parsed.items()}
        if not row.keys().isdisjoint(_COLUMNS):
            yield row
            return
        parsed = list(row.values())
    for item in parsed if isinstance(parsed, list) else ():
        yield from _rows_in(item)
