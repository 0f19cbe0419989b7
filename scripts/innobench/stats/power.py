"""The difference that a campaign can detect."""

import math

from scipy.special import ndtri, stdtrit

from innobench.stats.risk import (
    UNLIKE_NOISE,
    independent_levels,
    least_factor,
    point_risk,
    prior_freedom,
    share_of_look,
)

POWER = 0.8


def detectable_difference(
    noise: float, repeats: int, points: int, contenders: int, *, tiers: int = 1, cap: int | None = None
) -> float | None:
    """The loss at one point, as a share, whose interval lies below 1 in about four campaigns of five.

    `noise` is the standard deviation between restarts at that point, as a share of the mean. `tiers` counts the pairs
    of workload and tier, each of which has restarts of its own. `cap` is the most repeats of an adaptive campaign.
    """
    if repeats < 2 or contenders < 2 or points < 1:
        return None
    risk = point_risk(contenders, points)
    if cap is not None and cap > repeats:
        risk, repeats = risk * share_of_look(cap, repeats, cap), cap
    of_pair, rivals = repeats - 1, contenders - 1
    worth = tiers * independent_levels(max(points / tiers, 1), 0.6)
    pooled, strength = of_pair * rivals, prior_freedom(UNLIKE_NOISE)
    spare = pooled * (worth - 1)
    moderated = pooled + strength * spare / (strength + spare)
    # With several rivals, how noisy this pair is beside the others has to be estimated too.
    freedom = 1 / (1 / moderated + (1 - 1 / rivals) / (of_pair * worth))
    # An estimated variance is at times far too high, and borrowing never lowers it. This allowance is a fit to
    # simulated campaigns of 1 to 21 points and 2 to 10 contenders.
    caution = 1 + 0.4 / freedom + (1 - of_pair / freedom) * (0.05 + 0.3 / math.sqrt(of_pair) + 1.2 / freedom)
    half_width = -stdtrit(freedom, risk / 2) * math.sqrt(least_factor(pooled, moderated)) * caution
    return -math.expm1(-(half_width + stdtrit(freedom, POWER)) * noise * math.sqrt(2 / repeats))


def with_fixed_noise(loss: float, noise: float, risk: float) -> float:
    """The loss that can be detected if there is also this noise, which repeats do not average out."""
    if loss >= 1 or not noise:
        return loss
    return -math.expm1(-math.hypot(math.log1p(-loss), (ndtri(1 - risk / 2) + ndtri(POWER)) * noise))
