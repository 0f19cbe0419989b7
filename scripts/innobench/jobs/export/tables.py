"""The tables of `export`, in pieces, so that a large campaign's telemetry never lies in memory at once."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile

import pandas as pd

from innobench.analysis import frames, raw
from innobench.analysis.drills import frames as drill_frames
from innobench.analysis.drills import series
from innobench.analysis.slo import frames as slo_frames
from innobench.jobs.upgrade.findings import frame as query_frame
from innobench.jobs.upgrade.findings.findings import unchecked
from innobench.results.reader import Campaign
from innobench.util.errors import InputError, nearest
from innobench.util.progress import reporting

CAMPAIGN_COLUMNS = frames.typed("object", "campaign date")
COLUMNS = {
    "cells": frames.CELL_COLUMNS,
    "samples": frames.SAMPLE_COLUMNS,
    "telemetry": frames.TELEMETRY_COLUMNS,
    "transactions": frames.TRANSACTION_COLUMNS,
    "queries": query_frame.COLUMNS,
    "findings": query_frame.FINDING_COLUMNS,
    "routes": query_frame.ROUTE_COLUMNS,
    "slo": slo_frames.SLO_COLUMNS,
    "trials": slo_frames.TRIAL_COLUMNS,
    "timeline": drill_frames.COLUMNS,
}
_OF_A_CHECK = {"queries": query_frame.queries, "findings": query_frame.findings, "routes": query_frame.routes}
# Columns of numbers that say what a row is, or what its figures mean.
_NO_METRICS = ("rate", "latency_percentile", "printed_percentile")


class MetricChoice:
    """The names or patterns of --metrics. With none, it takes every metric."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._patterns = patterns
        self._seen: set[str] = set()
        self.takes = cache(self._takes)

    def _takes(self, metric: str) -> bool:
        self._seen.add(metric)
        return not self._patterns or any(fnmatchcase(metric, pattern) for pattern in self._patterns)

    @property
    def unknown(self) -> list[str]:
        """The patterns that match none of the metrics that it has been asked about."""
        return [pattern for pattern in self._patterns if not any(fnmatchcase(name, pattern) for name in self._seen)]

    def check(self, table: str) -> None:
        if unknown := self.unknown:
            advice = (f"{pattern}: {nearest(pattern, self._seen)}" for pattern in unknown if self._seen)
            raise InputError(f"--metrics: the table {table} has no {', '.join(unknown)}", *advice)


def columns_of(campaigns: Sequence[Campaign], name: str, metrics: MetricChoice) -> dict[str, str]:
    """By name, with the type of each. In `telemetry` and `timeline` a metric is a row, and elsewhere a column."""
    columns = frames.cell_columns(campaigns) if name == "cells" else COLUMNS[name]
    if name == "telemetry":
        # A misspelt name must not show only after a long export. Contenders and scenarios decide what is recorded.
        valid = ((campaign, cell) for campaign in campaigns for cell in campaign.cells if cell.status == "ok")
        kinds = {(campaign, cell.contender, cell.scenario): cell for campaign, cell in valid}
        for (campaign, *_), cell in kinds.items():
            if metrics.unknown:
                list(raw.traces(campaign, cell, metrics.takes))
    elif name == "timeline":
        for campaign in campaigns:
            for cell in takewhile(lambda _: metrics.unknown, campaign.cells):
                list(map(metrics.takes, [*series.series(campaign, cell), *series.moments(campaign, cell)]))
    else:
        figures = [column for column, kind in columns.items() if kind == "float64" and column not in _NO_METRICS]
        columns = {column: kind for column, kind in columns.items() if column not in figures or metrics.takes(column)}
    metrics.check(name)
    return columns


def pieces(campaign: Campaign, name: str, cell: str | None, metrics: MetricChoice) -> Iterable[pd.DataFrame]:
    chosen = frames.select(campaign, cell)
    if name in _OF_A_CHECK:
        if cell:
            raise InputError(f"the table of {name} sums up all cells", "Leave out --cell.")
        campaign.problems.extend(unchecked(campaign))
        return [_OF_A_CHECK[name](campaign)]
    if name == "cells":
        keys = [key for key in campaign.keys if cell in (None, key.id)]
        return [frames.cells(campaign, reporting(keys, len(keys), "reading cells"))]
    counted = reporting(chosen, len(chosen), "exporting cells")
    if name == "samples":
        return frames.samples_by_cell(campaign, counted)
    if name == "telemetry":
        return frames.telemetry_by_cell(campaign, counted, metrics.takes)
    if name == "timeline":
        pieces = (drill_frames.timeline(campaign, finished.id) for finished in counted)
        return (piece[piece["metric"].map(metrics.takes).astype(bool)] for piece in pieces)
    return [{"slo": slo_frames.slo, "trials": slo_frames.trials}.get(name, frames.transactions)(campaign, cell)]


def of_several(
    campaigns: Sequence[Campaign], name: str, cell: str | None, metrics: MetricChoice
) -> Iterator[pd.DataFrame]:
    """The rows of each, with the columns of `CAMPAIGN_COLUMNS` after the table's own."""
    having = [campaign for campaign in campaigns if cell is None or any(key.id == cell for key in campaign.keys)]
    for campaign in having or campaigns[:1]:
        origin = dict(zip(CAMPAIGN_COLUMNS, (str(campaign.given), campaign.date or ""), strict=True))
        yield from (piece.assign(**origin) for piece in pieces(campaign, name, cell, metrics))
