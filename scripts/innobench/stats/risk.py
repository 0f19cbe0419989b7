"""How a campaign shares out its risk of a false verdict, and the difference that it can then detect.

`plan` calls this, so it does without scipy.
"""

import math
from functools import lru_cache

RISK = 0.05
# The rest is held back for what the model gets wrong: estimated degrees of freedom, and unseen noisy points.
SPENT_RISK = 0.048
HEADLINE_SHARE = 0.6
POWER = 0.8
METRICS = 2
# Thread levels of one server start share that restart's noise. Never count on less correlation than this.
SHARED_NOISE = 0.5
# The variance of the logarithms of the true variances, until a campaign shows otherwise.
UNLIKE_NOISE = 0.15


def headline_risk(contenders: int, metrics: int = METRICS) -> float:
    """The risk is divided evenly over the metrics and over the rivals of the baseline."""
    return SPENT_RISK * HEADLINE_SHARE / (metrics * max(contenders - 1, 1))


def point_risk(contenders: int, points: int, metrics: int = METRICS) -> float:
    """The points divide what the headlines leave. A single point is its own headline, and so shares its risk."""
    share = (1 - HEADLINE_SHARE) / HEADLINE_SHARE / points if points > 1 else 1
    return share * headline_risk(contenders, metrics)


def prior_freedom(unlike: float) -> float:
    """The degrees of freedom of a chi-squared variable whose logarithm has the variance `unlike`, roughly."""
    return (1 + math.sqrt(1 + 2.4 * unlike)) / unlike


def least_factor(own: float, moderated: float) -> float:
    """The least multiple of its own variance that a point gets, by its degrees of freedom before and after borrowing.

    Very few repeats cannot prove that a point is as quiet as the rest. This is a fit to simulated campaigns with one
    point five times as noisy.
    """
    return 1 + 6 * (1 - own / moderated) / own**3


def share_of_look(repeats: int, first: int, cap: int | None) -> float:
    """The share of a verdict's risk that the look after `repeats` may spend. All looks up to the cap sum to 1."""
    repeats = max(repeats, first)
    beyond = 0 if cap is None else 1 / (max(cap, repeats) + 1)
    return (1 / repeats - 1 / (repeats + 1)) / (1 / first - beyond)


def independent_levels(levels: float, correlation: float) -> float:
    """How many independent points the thread levels of one start are worth when estimating a variance."""
    return levels / (1 + (levels - 1) * correlation**2)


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
    own, rivals = repeats - 1, contenders - 1
    worth = tiers * independent_levels(max(points / tiers, 1), 0.6)
    pooled, strength = own * rivals, prior_freedom(UNLIKE_NOISE)
    spare = pooled * (worth - 1)
    moderated = pooled + strength * spare / (strength + spare)
    # With several rivals, how noisy this pair is beside the others has to be estimated too.
    freedom = 1 / (1 / moderated + (1 - 1 / rivals) / (own * worth))
    # An estimated variance is at times far too high, and borrowing never lowers it. This allowance is a fit to
    # simulated campaigns of 1 to 21 points and 2 to 10 contenders.
    caution = 1 + 0.4 / freedom + (1 - own / freedom) * (0.05 + 0.3 / math.sqrt(own) + 1.2 / freedom)
    half_width = t_quantile(risk / 2, freedom) * math.sqrt(least_factor(pooled, moderated)) * caution
    return -math.expm1(-(half_width + t_quantile(1 - POWER, freedom)) * noise * math.sqrt(2 / repeats))


@lru_cache(maxsize=4096)
def t_quantile(tail: float, freedom: float) -> float:
    """The value that Student's t exceeds with probability `tail`, for a tail below one half."""
    # With t = √freedom / tan(angle), the tail is an integral of sin(angle) ** (freedom - 1) from 0.
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    angle, steps = math.atan2(math.sqrt(freedom), math.sqrt(-2 * math.log(tail))), 64
    for _ in range(20):
        start = max(0.0, angle - 6 / math.sqrt(freedom))
        width = (angle - start) / steps
        area = width * sum(math.sin(start + (step + 0.5) * width) ** (freedom - 1) for step in range(steps))
        # Newton's method, on the logarithms of both.
        change = math.log(tail / (scale * area)) * area / (angle * math.sin(angle) ** (freedom - 1))
        angle *= math.exp(change)
        if abs(change) < 1e-6:
            break
    return math.sqrt(freedom) / math.tan(angle)


# The least that a restart is taken to move a figure, for a server on which that could not be measured.
LEAST_RESTART_NOISE = 0.03
