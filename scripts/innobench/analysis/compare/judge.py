"""From two tables of measurements to verdicts. The simulations call this as `compare` does."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from innobench.analysis.compare.model import Judgement, Metric, Verdict
from innobench.analysis.estimate import Estimate, Floats, Integers, by_point, overall
from innobench.steady.detectable import POWER, RISK, risk_per_verdict, share_of_look

# sysbench's histogram buckets are 1.8% apart, and repeats that land in one bucket only look exact.
RESOLUTION: dict[Metric, float] = {"tps": 0.0, "p95_ms": 0.018}
MOST_REPEATS = 1000
_TOTALS = np.unique(np.geomspace(2, MOST_REPEATS, 90).round().astype(np.int64))


@dataclass(frozen=True)
class Design:
    """What decides the width of intervals besides the data. `looks` is an adaptive campaign's first and last look."""

    margin: float = 0.05
    contenders: int = 2
    looks: tuple[int, int | None] | None = None

    def shares(self, repeats: Integers) -> Floats:
        looks = self.looks
        return np.array([1.0 if looks is None else share_of_look(int(count), *looks) for count in repeats])


@dataclass(frozen=True)
class Judged:
    """`points` has None for each row that one side lacks, and `headline_points` counts the rows in the headline."""

    points: list[Judgement | None]
    headline: Judgement | None
    headline_points: int
    paired: bool


def judge(ours: Floats, theirs: Floats, tiers: Integers, metric: Metric, design: Design, *, blocks: bool) -> Judged:
    """Set `ours` against the baseline `theirs`. `blocks` says that equal columns were measured side by side."""
    ours, theirs = np.log(ours), np.log(theirs)
    fewest = np.minimum(np.isfinite(ours).sum(axis=1), np.isfinite(theirs).sum(axis=1))
    paired = blocks and bool((np.isfinite(ours - theirs).sum(axis=1) >= np.minimum(fewest, 2)).all())
    if paired:
        each = by_point(ours - theirs, tiers, ours + theirs)
    else:
        each = by_point(ours, tiers).minus(by_point(theirs, tiers))
    points = _judgements(each, risk_per_verdict(design.contenders, len(tiers)), metric, design)
    rows = fewest >= min(fewest.max(initial=0), 2)
    if not fewest.any():
        return Judged(points, None, 0, paired)
    ours, theirs, tiers = ours[rows], theirs[rows], tiers[rows]
    whole = overall(ours - theirs, tiers) if paired else overall(ours, tiers).minus(overall(theirs, tiers))
    return Judged(
        points, _judgements(whole, risk_per_verdict(design.contenders), metric, design)[0], len(tiers), paired
    )


def ratio_of(ours: Estimate, theirs: Estimate) -> Judgement:
    """Two means of throughput that share no block, such as the peaks of two tiers, with a 95% interval."""
    [judgement] = filter(None, _judgements(ours.minus(theirs), RISK, "tps", Design()))
    return judgement


def _judgements(estimate: Estimate, risk: float, metric: Metric, design: Design) -> list[Judgement | None]:
    halves = np.maximum(estimate.half_width(risk * design.shares(estimate.repeats)), RESOLUTION[metric])
    # In logarithms the margin is the same both ways, so swapping the two sides mirrors every verdict.
    margin = -math.log1p(-design.margin)
    found: list[Judgement | None] = []
    for row, (centre, half) in enumerate(zip(estimate.mean.tolist(), halves.tolist(), strict=True)):
        if math.isnan(centre):
            found.append(None)
            continue
        known = math.isfinite(half)
        verdict = _verdict(centre if metric == "tps" else -centre, half, margin)
        is_open = known and verdict == "inconclusive"
        found.append(
            Judgement(
                ratio=_exp(centre),
                low=_exp(centre - half) if known else None,
                high=_exp(centre + half) if known else None,
                verdict=verdict,
                repeats=int(estimate.repeats[row]),
                repeats_needed=_repeats_needed(estimate, row, risk, margin, RESOLUTION[metric]) if is_open else None,
            )
        )
    return found


def _exp(value: float) -> float:
    """Two repeats can give intervals too wide for a float."""
    return math.exp(min(max(value, -700), 700))


def _verdict(gain: float, half: float, margin: float) -> Verdict:
    if abs(gain) + half <= margin:
        return "equivalent"
    if abs(gain) > half:
        return "faster" if gain > 0 else "slower"
    return "inconclusive"


def _repeats_needed(estimate: Estimate, row: int, risk: float, margin: float, resolution: float) -> int | None:
    """The size of a new campaign that would reach the nearer verdict four times in five."""
    repeats, distance = estimate.repeats[row], abs(estimate.mean[row])
    room = max(distance, margin - distance)
    totals = _TOTALS[repeats < _TOTALS]
    freedom = estimate.freedom[row] / (repeats - 1) * (totals - 1)
    errors = stdtrit(freedom, POWER) - stdtrit(freedom, risk / 2)
    enough = totals[errors * np.sqrt(estimate.variance[row] * repeats / totals) < room]
    return int(enough[0]) if len(enough) and room > resolution else None
