"""Means of logarithms and their errors, with the restart as the unit of replication.

A table has one row per point and one column per repeat, and NaN where there is no valid measurement. `tiers` gives
each row a number: rows with the same number were measured in the same server starts, and so share their noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from innobench.stats.variance import NO_VARIANCE, Floats, Integers, Scatter, independence, moderate


@dataclass(frozen=True)
class Estimate:
    """Means with the variance of each mean. The variance is NaN where fewer than two repeats exist."""

    mean: Floats
    variance: Floats
    freedom: Floats
    repeats: Integers

    def half_width(self, risk: Floats | float) -> Floats:
        return np.asarray(-stdtrit(self.freedom, risk / 2) * np.sqrt(self.variance))

    def row(self, row: int) -> "Estimate":
        return Estimate(*(column[row : row + 1] for column in vars(self).values()))

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference of independent estimates, after Welch."""
        variance = self.variance + other.variance
        freedom = variance**2 / (self.variance**2 / self.freedom + other.variance**2 / other.freedom)
        return Estimate(self.mean - other.mean, variance, freedom, np.minimum(self.repeats, other.repeats))


def by_point(table: Floats, tiers: Integers, least: float = 0) -> Estimate:
    """Each row's mean, with a variance that is moderated by the other rows but never below its own.

    No value counts as having less variance than `least`.
    """
    scatter = Scatter.of(table)
    variance, freedom = np.full((2, len(table)), np.nan)
    if (rows := scatter.counts > 1).any():
        worth = independence(scatter.residuals[rows], tiers[rows])
        seen = np.maximum(scatter.variance[rows], least)
        moderated, freedom[rows], _ = moderate(seen, scatter.freedom[rows], worth)
        variance[rows] = np.maximum(moderated, seen) / scatter.counts[rows]
    return Estimate(scatter.means, variance, freedom, scatter.counts)


def of_sample(logs: Floats) -> Estimate:
    """The repeats of a single point."""
    return by_point(logs[None], np.zeros(1, dtype=np.int64))


def overall(table: Floats, tiers: Integers) -> Estimate:
    """The mean of the rows' means, as an estimate of length one. Every row must have a value.

    Residuals are summed within a restart before they are squared, so shared noise counts in full.
    """
    scatter = Scatter.of(table)
    variance = freedom = np.nan
    if scatter.counts.min() > 1:
        weighted = scatter.residuals / np.sqrt(scatter.counts)[:, None] / len(table)
        members = [tiers == tier for tier in np.unique(tiers)]
        parts = np.array([max((weighted[rows].sum(axis=0) ** 2).sum(), NO_VARIANCE) for rows in members])
        part_freedom = np.array([scatter.counts[rows].min() - 1 for rows in members])
        variance, freedom = parts.sum(), parts.sum() ** 2 / (parts**2 / part_freedom).sum()
    return Estimate(*(np.array([value]) for value in (scatter.means.mean(), variance, freedom, scatter.counts.min())))
