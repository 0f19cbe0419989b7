"""The search for the highest rate that holds a latency target.

It is a bisection that doubts its trials. Every possible answer has a weight, a trial lowers the weights of those that
it speaks against, and the next trial is at their median. So later trials can outvote one that met a stall.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

MOST_TRIALS = 10

# How often a trial is taken to miss although its rate is low enough, and to hold although it is too high.
_FALSE_MISS, _FALSE_HOLD = 0.15, 0.02
# In logarithms: the distance between two possible answers, and that within which a trial may go either way.
_STEP, _BLUR = 0.005, 0.01
# The weight, before any trial, of an answer below the lowest rate. One above the highest has the same.
_OUTSIDE = 0.03
_TRIES_AT_AN_END = 2

# A rate, and whether the target held at it.
Vote = tuple[int, bool]


class Bracket(NamedTuple):
    """The highest rate that held and the next that missed. Each is None if there is no such rate."""

    held: int | None
    missed: int | None


def next_rate(lowest: int, highest: int, votes: Sequence[Vote]) -> int | None:
    """The rate to try next, or None if the search is over."""
    if len(votes) >= MOST_TRIALS:
        return None
    steps = math.ceil(math.log(highest / lowest) / _STEP)
    rates = [lowest * math.exp(step * _STEP) for step in range(steps + 1)]
    prior = [math.sqrt(rate) for rate in rates]
    outside = _OUTSIDE * sum(prior)
    rates, prior = [lowest / 2, *rates, highest * 2], [outside, *prior, outside]
    weights = (
        weight * math.prod(_chance(vote, rate) for vote in votes) for rate, weight in zip(rates, prior, strict=True)
    )
    totals = list(accumulate(weights))
    rate = min(max(round(rates[bisect_left(totals, totals[-1] / 2)]), lowest), highest)
    beyond = sum(vote in ((lowest, False), (highest, True)) for vote in votes if vote[0] == rate)
    return None if beyond >= _TRIES_AT_AN_END else rate


def _chance(vote: Vote, limit: float) -> float:
    """Of a trial's result, if the highest rate that holds were `limit`."""
    rate, held = vote
    below = (1 + math.tanh(math.log(limit / rate) / _BLUR / 2)) / 2
    holds = _FALSE_HOLD + (1 - _FALSE_HOLD - _FALSE_MISS) * below
    return holds if held else 1 - holds


def bracket(votes: Sequence[Vote]) -> Bracket:
    """Where to part the rates so that the fewest trials are on the wrong side.

    Of equally good places it takes the highest, since noise makes a trial miss more often than hold.
    """
    rates = sorted({rate for rate, _ in votes})
    cut = min([*reversed(rates), 0], key=lambda cut: sum(held != (rate <= cut) for rate, held in votes))
    return Bracket(cut or None, next((rate for rate in rates if rate > cut), None))
