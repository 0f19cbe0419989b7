"""Batch means. Neighbouring seconds are correlated, so every error here is taken from longer stretches."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean


def batch_means(values: Sequence[float], count: int) -> list[float]:
    """The means of `count` consecutive stretches of nearly equal length. There must be at least `count` values."""
    edges = [len(values) * place // count for place in range(count + 1)]
    return [fmean(values[begin:end]) for begin, end in pairwise(edges)]


def jitter(values: Sequence[float]) -> float:
    """The standard deviation as seen in steps between neighbours, which a slow trend hardly raises."""
    return math.sqrt(fmean((later - earlier) ** 2 for earlier, later in pairwise(values)) / 2)
