"""When a measurement's mean is known well enough.

What is to be known is the mean that the full-length run would give. The seconds already measured are part of that
mean, so only the share still to come can move it. docs/statistics.md says how the constants were chosen.
"""

from collections.abc import Sequence
from statistics import fmean, stdev

from innobench.stats.steady.series import batch_means

LOOK_EVERY = 5
SHORTEST = 20
SHORTEST_SHARE = 1 / 6
BATCHES = 5
LIKELY_SHIFT = 0.007
STRETCH = 10
WORST_SHIFT = 0.04
# A slow server works off a backlog slowly, and looks flat meanwhile. Ask for the work of a full run at this rate.
SLOW_TPS = 100


def should_stop(tps: Sequence[float], limit: float = 900) -> str | None:
    """The reason to stop after these seconds of a measurement that may last `limit` seconds, or None to go on."""
    seconds = len(tps)
    if seconds % LOOK_EVERY or not max(SHORTEST, SHORTEST_SHARE * limit) <= seconds < limit:
        return None
    if (total := sum(tps)) < SLOW_TPS * limit:
        return None
    level, to_come = total / seconds, 1 - seconds / limit
    if to_come * stdev(batch_means(tps, BATCHES)) > LIKELY_SHIFT * level:
        return None
    # A server that has been at another level, however briefly, may go back there and stay.
    stretches = (fmean(tps[begin : begin + STRETCH]) for begin in range(0, seconds - STRETCH + 1, STRETCH))
    if to_come * max(abs(stretch - level) for stretch in stretches) > WORST_SHIFT * level:
        return None
    return f"mean settled after {seconds} s of {limit:g} s"


def stop_second(tps: Sequence[float], limit: float) -> int:
    """How many seconds of a stored series would have been measured."""
    return next((seconds for seconds in range(1, len(tps)) if should_stop(tps[:seconds], limit)), len(tps))
