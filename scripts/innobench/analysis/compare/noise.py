"""How much the runs of a comparison scatter."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from innobench.analysis.compare.pairs import Pair
from innobench.analysis.points import (
    ContenderResults,
    tiers_of,
)
from innobench.model.cell import Point
from innobench.stats.restarts import RestartNoise


def _spread(samples: Iterable[Sequence[float]]) -> float | None:
    """The pooled standard deviation of their logarithms."""
    logs = [np.log(values) for values in samples if len(values) > 1]
    freedom = sum(len(sample) - 1 for sample in logs)
    return math.sqrt(sum(float(sample.var()) * len(sample) for sample in logs) / freedom) if freedom else None


def of_restarts(sides: Sequence[ContenderResults]) -> float | None:
    restarted = (side for side in sides if side.contender.can.restart)
    results = (result for side in restarted for point, result in side.points.items() if point.rate is None)
    return _spread(list(result.values["tps"].values()) for result in results)


def in_turns(pairs: Sequence[Pair]) -> float | None:
    """A ratio has the noise of two runs."""
    runs = (
        (result.values["tps"], theirs.points[point].values["tps"])
        for ours, theirs in pairs
        for point, result in ours.points.items()
        if ours.campaign is theirs.campaign and result.method.same_moment and point in theirs.points
    )
    spread = _spread([new[repeat] / old[repeat] for repeat in new if repeat in old] for new, old in runs)
    return None if spread is None else spread / math.sqrt(2)


def of_unrestarted(pair: Pair, everyone: Iterable[Pair], points: Sequence[Point], metric: str) -> RestartNoise | None:
    if not (unrestarted := sum(not side.contender.can.restart for side in pair)):
        return None
    sides = dict.fromkeys(side for rivals in everyone for side in rivals if side.contender.can.restart)
    whole = (side for side in sides if side.repeats and side.points.keys() >= set(points))
    tables = [np.log(side.table(points, metric, sorted(side.repeats))) for side in whole]
    return RestartNoise.of(unrestarted, tables, tiers_of(points, pair[0].campaign))
