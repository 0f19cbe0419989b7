"""The rows of system.csv or status.csv, without numpy, so that the process that measures can read them too."""

import math
from functools import lru_cache


def counter_column(text: str, name: str) -> list[float]:
    """One column as it stands, at a small part of the cost of all."""
    names, rows = whole_rows(text)
    if name not in names:
        return []
    place = names.index(name)
    return list(filter(math.isfinite, (number(row.split(",", place + 1)[place]) for row in rows)))


@lru_cache(maxsize=2)
def whole_rows(text: str) -> tuple[list[str], list[str]]:
    """The names, and the whole rows: a last line with no line break may have lost digits."""
    header, *rows = text[: text.rfind("\n") + 1].splitlines() or [""]
    commas = header.count(",")
    return header.split(","), [row for row in rows if row and row.count(",") == commas]


def number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
