"""The noise that repeats cannot show when the server is not restarted between them.

Each start of a server is a little faster or slower than the next. A server that was never restarted keeps its one
offset through every repeat and point, so that variance is added whole, and no number of repeats shrinks it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from innobench.stats.estimate import Estimate, by_point
from innobench.stats.risk import LEAST_RESTART_NOISE
from innobench.stats.variance import Floats, Integers


@dataclass(frozen=True)
class RestartNoise:
    """`count` sides were not restarted. At each point, `variance` is that of the contenders that were, or NaN."""

    count: int
    variance: Floats
    freedom: Floats

    @classmethod
    def of(cls, count: int, restarted: Sequence[Floats], tiers: Integers) -> "RestartNoise":
        """`restarted` has a table of logarithms for each contender that was."""
        squares, freedom = np.zeros((2, len(tiers)))
        for table in restarted:
            seen = by_point(table, tiers)
            squares += np.nan_to_num(seen.variance * seen.repeats * seen.freedom)
            freedom += np.nan_to_num(seen.freedom)
        freedom[freedom == 0] = np.nan
        return cls(count, squares / freedom, freedom)

    def overall(self) -> "RestartNoise":
        """One start serves all points, so their mean has no less of its noise than each of them."""
        known = np.isfinite(self.variance)
        means = (
            np.array([values[known].mean() if known.any() else np.nan]) for values in (self.variance, self.freedom)
        )
        return RestartNoise(self.count, *means)

    def widen(self, estimate: Estimate, risk: Floats | float) -> Estimate:
        """By the restarts that were seen, or by the floor, whichever gives the wider interval."""
        seen = _plus(estimate, self.count * self.variance, self.freedom)
        # Both of its parts may rest on the same few restarts.
        seen = replace(seen, freedom=np.minimum(seen.freedom, np.maximum(estimate.freedom, self.freedom)))
        floor = _plus(estimate, self.count * LEAST_RESTART_NOISE**2, np.inf)
        wider = seen.half_width(risk) > floor.half_width(risk)
        variance, freedom = np.where(wider, seen.variance, floor.variance), np.where(wider, seen.freedom, floor.freedom)
        return Estimate(estimate.mean, variance, freedom, estimate.repeats)


def _plus(estimate: Estimate, variance: Floats | float, freedom: Floats | float) -> Estimate:
    zero = np.zeros_like(estimate.mean)
    return estimate.minus(Estimate(zero, zero + variance, zero + freedom, estimate.repeats))
