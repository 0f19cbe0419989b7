"""The tables `slo` and `trials` of `export`."""

from dataclasses import asdict

import pandas as pd

from innobench.analysis import frames
from innobench.analysis.points import results_of
from innobench.analysis.slo.rates import rate_at
from innobench.analysis.slo.searches import read_search, target_of
from innobench.results.reader import Campaign

SLO_COLUMNS = {
    **frames.typed("object", "scenario workload contender engine"),
    **frames.typed("int64", "buffer_pool_bytes threads"),
    **frames.typed("object", "target status"),
    **frames.typed("float64", "slo_rate low high unlimited_tps"),
    **frames.typed("int64", "repeats"),
    **frames.typed("object", "note"),
}
TRIAL_COLUMNS = {
    **frames.KEY_COLUMNS,
    **frames.typed("int64", "trial transactions"),
    **frames.typed("float64", "tps latency_ms latency_percentile"),
    **frames.typed("bool", "sustained held"),
}


def slo(campaign: Campaign, cell: str | None = None) -> pd.DataFrame:
    """One row for each contender and point. With `cell`, only the row that it counts for."""
    chosen = frames.select(campaign, cell)
    rows = [
        rate.model_dump()
        | rate.point.model_dump()
        | {"contender": rate.contender_label, "engine": side.contender.engine.id, "slo_rate": rate.rate}
        for side in results_of(campaign).values()
        for result in side.points.values()
        if (cell is None or any(finished in result.keys for finished in chosen)) and (rate := rate_at(result))
    ]
    return frames.from_rows(rows, SLO_COLUMNS)


def trials(campaign: Campaign, cell: str | None = None) -> pd.DataFrame:
    """One row for each trial of each search. `rate` is what it offered."""
    target = target_of(campaign)
    rows = [
        frames.key_row(campaign, finished) | asdict(trial) | {"trial": number, "latency_percentile": target.percent}
        for finished in frames.select(campaign, cell)
        if target
        for number, trial in enumerate(read_search(campaign, finished).trials, 1)
    ]
    return frames.from_rows(rows, TRIAL_COLUMNS)
