"""Frames as CSV, JSON or Parquet, written piece by piece. `columns` has the type of each column by its name."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import BinaryIO

import numpy as np
import pandas as pd

from innobench.analysis import frames

Pieces = Iterable[pd.DataFrame]

# Spreadsheets skip leading blanks and quotes, and in some locales also split a line at a semicolon or a tab.
_FORMULA = re.compile('(^|[;\t\r\n])(?=[\\s"\ufeff]*[-+=@－＋＝＠])')  # noqa: RUF001
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# These are floats in a frame only so that they can be NaN.
_COUNTS = ("rate", "count", "retries")


def as_text(value: str) -> str:
    """The value on one line, with an apostrophe wherever a spreadsheet would begin a formula."""
    return _FORMULA.sub(r"\1'", _CONTROL.sub(" ", value))


def _csv_field(value: object) -> str:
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
        lines = [*map(",".join, _rows(columns, piece, lambda _, value: _csv_field(value))), ""]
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
    stream.write(b"[\n]\n" if opening == "[" else b"\n]\n")


def write_parquet(columns: Mapping[str, str], pieces: Pieces, stream: BinaryIO) -> None:
    """Each piece is a row group. The stream must be a file, since the format ends with the place of each."""
    from fastparquet import writer

    schema = writer.make_metadata(frames.from_rows([], columns), object_encoding="utf8", index_cols=[])
    groups = (piece[list(columns)] for piece in pieces)
    writer.write_simple(stream, groups, schema, compression="ZSTD", stats=False)
