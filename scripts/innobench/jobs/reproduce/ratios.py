"""Whether the ratios between contenders held. Absolute speeds belong to a host, so they are not judged."""

import math
from collections.abc import Sequence
from typing import Literal

from innobench.model.cell import Point
from innobench.util.record import Record

Outcome = Literal["holds", "differs", "undecided"]

# Two noisy repeats can give an interval too wide for a float.
_WIDEST = 100


class Ratio(Record):
    """One campaign's judgement of a contender against the baseline at one point."""

    point: Point
    contender_label: str
    baseline_label: str
    ratio: float
    low: float | None
    high: float | None
    verdict: str
    metric: str = "tps"

    @property
    def half_width(self) -> float | None:
        return math.log(self.high / self.low) / 2 if self.low and self.high else None


class Replication(Record):
    """`change` is the new ratio over the original one, and `low` and `high` bound it."""

    original: Ratio
    rerun: Ratio
    change: float
    low: float | None
    high: float | None
    outcome: Outcome


def replicate(original: Ratio, rerun: Ratio, margin: float) -> Replication:
    """The campaigns are independent, so their half-widths add in quadrature on the log scale."""
    change = rerun.ratio / original.ratio
    low = high = None
    outcome: Outcome = "undecided"
    if original.half_width is not None and rerun.half_width is not None:
        spread = math.exp(min(math.hypot(original.half_width, rerun.half_width), _WIDEST))
        low, high, bound = change / spread, change * spread, 1 + margin
        if low >= 1 / bound and high <= bound:
            outcome = "holds"
        elif low > bound or high < 1 / bound:
            outcome = "differs"
    return Replication(original=original, rerun=rerun, change=change, low=low, high=high, outcome=outcome)


def judge(original: Sequence[Ratio], rerun: Sequence[Ratio], margin: float) -> list[Replication]:
    again = {(ratio.point, ratio.metric, ratio.contender_label, ratio.baseline_label): ratio for ratio in rerun}
    return [
        replicate(ratio, twin, margin)
        for ratio in original
        if (twin := again.get((ratio.point, ratio.metric, ratio.contender_label, ratio.baseline_label)))
    ]
