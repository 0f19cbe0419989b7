"""The gain of one configuration over another, from runs that were measured side by side."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from innobench.jobs.tune.search.model import Run
from innobench.stats.risk import RISK
from innobench.util.record import Record

Pair = tuple[Run, Run]
# The noise that the whole search has shown counts as much as this many pairs.
_WORTH_OF_KNOWN_NOISE = 8


class Gain(Record):
    """A ratio with its 95% interval."""

    ratio: float
    low: float
    high: float
    repeats: int


def _interval(logs: Sequence[float], noise: float | None) -> list[float]:
    worth = _WORTH_OF_KNOWN_NOISE if noise else 0
    freedom = len(logs) - 1 + worth
    variance = (np.var(logs) * len(logs) + worth * 2 * (noise or 0) ** 2) / freedom
    half = -stdtrit(freedom, RISK / 2) * math.sqrt(variance / len(logs))
    return [math.exp(min(np.mean(logs) + sign * half, 700)) for sign in (0, -1, 1)]


def gain_of(pairs: Sequence[Pair], noise: float | None = None) -> Gain | None:
    """Of the first of each pair over the second, or None with too few. With the `noise` of a run, one pair will do.

    It is the lower of two ratios: as measured, and with the work that each side put off. So neither putting work off
    nor doing it early earns anything.
    """
    plain, steady = [], []
    for ours, theirs in pairs:
        if ours.figure and theirs.figure:
            plain.append(math.log(ours.figure / theirs.figure))
            steady.append(math.log(ours.steady / theirs.steady) if ours.steady and theirs.steady else plain[-1])
    if len(plain) < (1 if noise else 2):
        return None
    ratio, low, high = map(min, _interval(plain, noise), _interval(steady, noise))
    return Gain(ratio=ratio, low=low, high=high, repeats=len(plain))
