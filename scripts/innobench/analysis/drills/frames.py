"""The table `timeline` of `export`."""

from collections.abc import Iterable, Iterator

import pandas as pd

from innobench.analysis import frames
from innobench.analysis.drills.series import moments, series
from innobench.model.cell import Cell
from innobench.results.reader import Campaign

COLUMNS = {**frames.KEY_COLUMNS, **frames.typed("object", "metric"), **frames.typed("float64", "second value")}


def _rows(campaign: Campaign, cells: Iterable[Cell]) -> Iterator[frames.Row]:
    for cell in cells:
        events = {name: [(second, 1.0)] for name, second in moments(campaign, cell).items()}
        key = frames.key_row(campaign, cell)
        for metric, samples in (series(campaign, cell) | events).items():
            yield from (key | {"metric": metric, "second": second, "value": value} for second, value in samples)


def timeline(campaign: Campaign, cell: str | None = None) -> pd.DataFrame:
    """One row for each sample, and one with the value 1 for each moment at which something happened."""
    return frames.from_rows(list(_rows(campaign, frames.select(campaign, cell))), COLUMNS)
