"""Means of logarithms and their errors, with the restart as the unit of replication.

A table has one row per point and one column per repeat, and NaN where there is no valid measurement. `tiers` gives
each row a number: rows with the same number were measured in the same server starts, and so share their noise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, stdtrit

from innobench.steady.detectable import SHARED_NOISE, independent_levels

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

UNLIKE_NOISE = 0.01
_NO_VARIANCE = 1e-12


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


def _centre(table: Floats) -> tuple[Integers, Floats, Floats]:
    """Each row's count and mean, and residuals scaled so that a row's squares sum to its sample variance."""
    counts = np.isfinite(table).sum(axis=1)
    means = np.nansum(table, axis=1) / np.where(counts > 0, counts, np.nan)
    return counts, means, np.nan_to_num(table - means[:, None]) / np.sqrt(np.maximum(counts - 1, 1))[:, None]


def by_point(table: Floats, tiers: Integers, sums: Floats | None = None) -> Estimate:
    """Each row's mean. Rows whose noise is alike pool their variance: all of them if possible, else tier by tier.

    For a table of paired differences, `sums` holds the pairs' sums. They can expose a noisy point whose few
    differences happen to agree.
    """
    counts, means, residuals = _centre(table)
    usable = counts > 1
    own = np.where(usable, np.maximum((residuals**2).sum(axis=1), _NO_VARIANCE), np.nan)
    own_freedom = np.where(usable, counts - 1.0, np.nan)
    variance, freedom = own.copy(), own_freedom.copy()
    evidence = [(own, own_freedom)]
    if sums is not None:
        evidence.append((own + (_centre(sums)[2] ** 2).sum(axis=1), 2 * own_freedom))

    def alike(rows: NDArray[np.bool_]) -> bool:
        return all(_equal_variances(variances[rows], degrees[rows]) for variances, degrees in evidence)

    pools = [usable] if alike(usable) else filter(alike, (usable & (tiers == tier) for tier in np.unique(tiers)))
    for rows in pools:
        # A few repeats cannot prove that a point is as quiet as the rest, so pooling never lowers its variance,
        # and a point that scatters more than the others gets that much more than the pooled one.
        pooled = np.average(own[rows], weights=own_freedom[rows])
        spread = evidence[-1][0][rows]
        variance[rows] = np.maximum(own[rows], pooled * np.maximum(spread / spread.mean(), 1))
        pooled_freedom = _pooled_freedom(residuals[rows], own_freedom[rows], tiers[rows])
        freedom[rows] = np.maximum(own_freedom[rows], pooled_freedom)
    return Estimate(means, variance / np.maximum(counts, 1), freedom, counts)


def _equal_variances(variances: Floats, freedom: Floats) -> bool:
    """Bartlett's test that several variances are equal."""
    if len(variances) < 2:
        return False
    total = freedom.sum()
    statistic = total * np.log(freedom @ variances / total) - freedom @ np.log(variances)
    correction = 1 + ((1 / freedom).sum() - 1 / total) / (3 * (len(variances) - 1))
    return bool(chdtrc(len(variances) - 1, np.maximum(statistic, 0) / correction) > UNLIKE_NOISE)


def _pooled_freedom(residuals: Floats, freedom: Floats, tiers: Integers) -> float:
    """Degrees of freedom of a pooled variance, discounted for the noise that levels of one start share."""
    same_start = (tiers[:, None] == tiers) & ~np.eye(len(tiers), dtype=bool)
    covariance = residuals @ residuals.T
    seen = covariance[same_start].mean() / max(covariance.diagonal().mean(), _NO_VARIANCE) if same_start.any() else 0
    correlation = min(max(float(seen), SHARED_NOISE), 1)
    levels = np.bincount(tiers)[tiers]
    return float(
        sum(each * independent_levels(count, correlation) / count for each, count in zip(freedom, levels, strict=True))
    )


def overall(table: Floats, tiers: Integers) -> Estimate:
    """The mean of the rows' means, as an estimate of length one. Every row must have a value.

    Residuals are summed within a restart before they are squared, so shared noise counts in full.
    """
    counts, means, residuals = _centre(table)
    variance = freedom = np.nan
    if counts.min() > 1:
        weighted = residuals / np.sqrt(counts)[:, None] / len(table)
        members = [tiers == tier for tier in np.unique(tiers)]
        parts = np.array([max((weighted[rows].sum(axis=0) ** 2).sum(), _NO_VARIANCE) for rows in members])
        parts_freedom = np.array([counts[rows].min() - 1 for rows in members])
        variance, freedom = parts.sum(), parts.sum() ** 2 / (parts**2 / parts_freedom).sum()
    return Estimate(np.array([means.mean()]), np.array([variance]), np.array([freedom]), np.array([counts.min()]))
