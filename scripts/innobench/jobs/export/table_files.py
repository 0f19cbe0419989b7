"""Frames as CSV, JSON or Parquet, written piece by piece, and telling such a file from a user's own table.

`columns` has the type of each column by its name.
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from innobench.analysis import frames
from innobench.analysis.frames import further_metrics
from innobench.jobs.export import tables
from innobench.results.targets import beginning

Pieces = Iterable[pd.DataFrame]

# Spreadsheets skip leading blanks and quotes, and in some locales also split a line at a semicolon or a tab.
_FORMULA = re.compile('(^|[;\t\r\n])(?=[\\s"\ufeff]*[-+=@－＋＝＠])')  # noqa: RUF001
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# These are floats in a frame only so that they can be NaN.
_COUNTS = ("rate", "count", "retries")
_LOWER_CASE = ("blocks",)
_NO_ROWS = b"[\n]\n"
# Every table begins with this many columns that say what a row is. --metrics never leaves them out.
_LEADING = 5


def as_text(value: str) -> str:
    """The value on one line, with an apostrophe wherever a spreadsheet would begin a formula."""
    return _FORMULA.sub(r"\1'", _CONTROL.sub(" ", value))


def _csv_field(column: str, value: object) -> str:
    if column in _LOWER_CASE:
        return str(value).lower()
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = as_text(value)
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def _rows(
    columns: Iterable[str], piece: pd.DataFrame, spell: Callable[[str, object], str]
) -> Iterator[tuple[str, ...]]:
    """Each distinct value is spelt once, which makes telemetry ten times as fast as a row at a time."""
    texts = []
    for name in columns:
        codes, distinct = pd.factorize(piece[name], use_na_sentinel=False)
        number = int if name in _COUNTS else float
        values = [
            value if not isinstance(value, float) else number(value) if math.isfinite(value) else None
            for value in distinct.tolist()
        ]
        texts.append(np.array([spell(name, value) for value in values], dtype=object)[codes].tolist())
    return zip(*texts, strict=True)


def write_csv(columns: Mapping[str, str], pieces: Pieces, stream: BinaryIO) -> None:
    header = ",".join(columns) + "\n"
    for piece in pieces:
        lines = [*map(",".join, _rows(columns, piece, _csv_field)), ""]
        stream.write((header + "\n".join(lines)).encode(errors="backslashreplace"))
        header = ""
    stream.write(header.encode())


def write_json(columns: Mapping[str, str], pieces: Pieces, stream: BinaryIO) -> None:
    """One array, with an object on each line."""
    opening = "["
    for piece in pieces:
        if rows := [*map(", ".join, _rows(columns, piece, lambda name, value: f'"{name}": {json.dumps(value)}'))]:
            stream.write((opening + "\n{" + "},\n{".join(rows) + "}").encode())
            opening = ","
    stream.write(_NO_ROWS if opening == "[" else b"\n]\n")


def write_parquet(columns: Mapping[str, str], pieces: Pieces, stream: BinaryIO) -> None:
    """Each piece is a row group. The stream must be a file, since the format ends with the place of each."""
    from fastparquet import writer

    schema = writer.make_metadata(frames.from_rows([], columns), object_encoding="utf8", index_cols=[])
    groups = (piece[list(columns)] for piece in pieces)
    writer.write_simple(stream, groups, schema, compression="ZSTD", stats=False)


def _columns(path: Path) -> list[str]:
    start = beginning(path, 2**16)
    if start.startswith(b"PAR1"):
        from fastparquet import ParquetFile

        # A damaged file makes the library raise errors of many kinds.
        with suppress(Exception), path.open("rb") as file:
            return list(ParquetFile(file).columns)
        return []
    first, second, *_ = [*start.decode(errors="replace").splitlines(), "", ""]
    if first == "[" and second.startswith("{"):
        with suppress(ValueError, RecursionError):
            return list(json.loads(second.removesuffix(",")))
    return first.split(",")


def is_export(path: Path) -> bool:
    """Whether it is one of the tables, in any format. One to which a user has added a column is theirs."""
    if beginning(path, len(_NO_ROWS) + 1) == _NO_ROWS:
        return True
    found = _columns(path)
    optional = [*tables.CAMPAIGN_COLUMNS, *(metric.key for metric in further_metrics())]
    for columns in tables.COLUMNS.values():
        known = [*columns, *optional]
        if found[:_LEADING] == known[:_LEADING] and set(found) <= set(known):
            return True
    return False
