"""How a campaign shares out its risk of a false verdict, and the difference that it can then detect.

`plan` calls this, so it does without scipy.
"""

import math

RISK = 0.05
# The rest is held back for what the model gets wrong: estimated degrees of freedom, and unseen noisy points.
SPENT_RISK = 0.04
POWER = 0.8
METRICS = 2
# Thread levels of one server start share that restart's noise. Never count on less correlation than this.
SHARED_NOISE = 0.7


def risk_per_verdict(contenders: int, points: int = 1) -> float:
    """Half of the risk goes to headlines and half to points, evenly over metrics and over rivals of the baseline."""
    return SPENT_RISK / (2 * METRICS * max(contenders - 1, 1) * max(points, 1))


def share_of_look(repeats: int, first: int, cap: int | None) -> float:
    """The share of a verdict's risk that the look after `repeats` may spend. All looks up to the cap sum to 1."""
    repeats = max(repeats, first)
    beyond = 0 if cap is None else 1 / (max(cap, repeats) + 1)
    return (1 / repeats - 1 / (repeats + 1)) / (1 / first - beyond)


def independent_levels(levels: float, correlation: float = SHARED_NOISE) -> float:
    """How many independent points the thread levels of one start are worth when estimating a variance."""
    return levels / (1 + (levels - 1) * correlation**2)


def detectable_difference(
    noise: float, repeats: int, points: int, contenders: int, *, tiers: int = 1, cap: int | None = None
) -> float | None:
    """The loss at one point, as a share, whose interval lies below 1 in about four campaigns of five.

    `noise` is the standard deviation between restarts as a share of the mean. `tiers` counts the pairs of workload
    and tier, each of which has restarts of its own. `cap` is the most repeats of an adaptive campaign.
    """
    if repeats < 2 or contenders < 2 or points < 1:
        return None
    risk = risk_per_verdict(contenders, points)
    if cap is not None and cap > repeats:
        risk, repeats = risk * share_of_look(cap, repeats, cap), cap
    freedom = (repeats - 1) * tiers * independent_levels(max(points / tiers, 1))
    # Pooling never lowers a point's own variance. This allowance for that was fitted to simulated campaigns.
    caution = 1 + (1 - 1 / points) * 0.55 / (repeats - 1)
    errors = caution * (t_quantile(risk / 2, freedom) + t_quantile(1 - POWER, freedom))
    return -math.expm1(-errors * noise * math.sqrt(2 / repeats))


def t_quantile(tail: float, freedom: float) -> float:
    """The value that Student's t exceeds with probability `tail`, for a tail below one half."""
    # With t = √freedom / tan(angle), the tail is an integral of sin(angle) ** (freedom - 1) from 0.
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    low, high, steps = 0.0, math.pi / 2, 200
    for _ in range(30):
        angle = (low + high) / 2
        start = max(0.0, angle - 8 / math.sqrt(freedom))
        width = (angle - start) / steps
        area = scale * width * sum(math.sin(start + (step + 0.5) * width) ** (freedom - 1) for step in range(steps))
        low, high = (angle, high) if area < tail else (low, angle)
    return math.sqrt(freedom) / math.tan((low + high) / 2)
