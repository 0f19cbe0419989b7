"""Batch means. Neighbouring seconds are correlated, so every error here is taken from longer stretches."""

import math
from collections.abc import Sequence
from statistics import fmean


def deviation(values: Sequence[float]) -> float:
    centre = fmean(values)
    return math.sqrt(sum((value - centre) ** 2 for value in values) / (len(values) - 1))


def batch_means(values: Sequence[float], count: int) -> list[float]:
    """The means of `count` consecutive stretches of nearly equal length. There must be at least `count` values."""
    edges = [len(values) * place // count for place in range(count + 1)]
    return [fmean(values[edges[place] : edges[place + 1]]) for place in range(count)]


def jitter(values: Sequence[float]) -> float:
    """The standard deviation as seen in steps between neighbours, which a slow trend hardly raises."""
    steps = [(values[place] - values[place - 1]) ** 2 for place in range(1, len(values))]
    return math.sqrt(fmean(steps) / 2)
