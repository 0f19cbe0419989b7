"""Whether a finished measurement was steady, drifting or stalling."""

import itertools
import math
import statistics
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from innobench.stats.steady.series import batch_means, jitter

Steadiness = Literal["steady", "drifting", "stalling", "unknown"]

SHORTEST = 9
STALL_SHARE = 0.2
DRIFT = 0.05
# A slow server has empty seconds by chance. A gap counts once this many transactions should have ended in it.
MISSED_TRANSACTIONS = 20


def stalls(tps: Sequence[float]) -> list[int]:
    """The places, from 0, of the seconds in which throughput fell below a fifth of its usual level."""
    if not len(tps):
        return []
    usual = statistics.median(tps) or fmean(tps)
    if usual == 0:
        return list(range(len(tps)))
    found: list[int] = []
    for low, stretch in itertools.groupby(range(len(tps)), lambda place: tps[place] < STALL_SHARE * usual):
        if low and len(places := list(stretch)) * usual >= MISSED_TRANSACTIONS:
            found += places
    return found


def classify(tps: Sequence[float]) -> Steadiness:
    """Drifting means that the first and last third differ by over 5%, and by more than noise explains."""
    if stalls(tps):
        return "stalling"
    if len(tps) < SHORTEST:
        return "unknown"
    per_third = min(len(tps) // 3, 10)
    batches = batch_means(tps, 3 * per_third)
    change = abs(fmean(batches[-per_third:]) - fmean(batches[:per_third]))
    noise = jitter(batches) * math.sqrt(2 / per_third)
    return "drifting" if change > max(DRIFT * fmean(tps), 2.5 * noise) else "steady"
