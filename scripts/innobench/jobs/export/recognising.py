"""Telling a file that `export` wrote from a user's own table."""

import json
from contextlib import suppress
from pathlib import Path

from innobench.analysis.frames import further_metrics
from innobench.jobs.export import tables
from innobench.results.targets import beginning

# Every table begins with this many columns that say what a row is. --metrics never leaves them out.
_LEADING = 5
_NO_ROWS = b"[\n]\n"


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
