"""What gets slower: the latency of each class in the replay, with a verdict."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from innobench.analysis import raw
from innobench.analysis.compare.judge import Design, judge
from innobench.analysis.compare.model import Judgement
from innobench.analysis.points import mean
from innobench.model.cell import Cell, Point
from innobench.results.reader import Campaign

# The figures of each class, by repeat.
_Runs = dict[int, Mapping[str, Mapping[str, float]]]


@dataclass(frozen=True)
class ClassTiming:
    """Means over the repeats. `failed_share` of its statements ended in an error, and so were not timed.

    `errors` has their number in each repeat.
    `judgement` is on the mean latency, since that is what a class adds to the load.
    """

    avg_ms: float | None
    p50_ms: float | None
    p99_ms: float | None
    failed_share: float
    errors: tuple[int, ...]
    judgement: Judgement | None


def main_point(cells: Sequence[Cell]) -> Point | None:
    """Of the points that ran flat out, if any did: the largest pool and the most threads."""
    points = {cell.point for cell in cells}
    return max(points, key=lambda point: (point.rate or math.inf, point.buffer_pool_bytes, point.threads), default=None)


def _timing(runs: _Runs, name: str, judgement: Judgement | None) -> ClassTiming | None:
    repeats = [figures[name] for figures in runs.values() if name in figures]
    if not (tried := sum(repeat.get("count", 0) + repeat.get("errors", 0) for repeat in repeats)):
        return None
    columns = ([repeat[figure] for repeat in repeats if figure in repeat] for figure in ("avg_ms", "p50_ms", "p99_ms"))
    avg, p50, p99 = (mean(values) if values else None for values in columns)
    errors = tuple(int(repeat.get("errors", 0)) for repeat in repeats)
    return ClassTiming(avg, p50, p99, sum(errors) / tried, errors, judgement)


def timings(campaign: Campaign, cells: Sequence[Cell], baseline: str) -> dict[tuple[str, str], ClassTiming]:
    """By contender and class, from the valid cells of one point. All the verdicts hold together."""
    runs: dict[str, _Runs] = {name: {} for name in (baseline, *campaign.contenders)}
    for cell in cells:
        runs[cell.contender][cell.repeat] = raw.run(campaign, cell).query_classes
    classes = sorted({name for run in runs.values() for figures in run.values() for name in figures})
    repeats = sorted({cell.repeat for cell in cells})
    values = np.array(
        [
            [[run.get(repeat, {}).get(name, {}).get("avg_ms") or np.nan for repeat in repeats] for name in classes]
            for run in runs.values()
        ]
    )
    judgements: list[Sequence[Judgement | None]] = [[None] * len(classes)]
    if classes and len(runs) > 1:
        design = Design(campaign.manifest.margin, len(runs), metrics=1, advise=False)
        one_start = np.zeros(len(classes), dtype=np.int64)
        judgements += [judged.points for judged in judge(values, one_start, "p95_ms", design, blocks=True)]
    return {
        (contender, name): timing
        for (contender, run), judged in zip(runs.items(), judgements, strict=False)
        for name, judgement in zip(classes, judged, strict=True)
        if (timing := _timing(run, name, judgement))
    }
