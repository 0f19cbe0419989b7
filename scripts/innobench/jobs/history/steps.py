"""Finding the steps in one series of logarithms. docs/statistics.md has the method, and how well it works."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import stdtr

from innobench.stats.variance import Floats, Integers

# The median distance between two neighbours, in standard deviations of one value.
_MEDIAN_DISTANCE = 0.9539
_ODD_DEVIATIONS = 4.5
# What is known of the noise from elsewhere counts as much as this many values.
_WORTH_OF_KNOWN_NOISE = 2
# Several steps have more ways to fit the noise than one has.
_MORE_TRIES = 6
# A place is plausible unless it leaves this many more variances unexplained than the best.
_PLAUSIBLE = 6
_FEW = 10


@dataclass(frozen=True)
class SeriesStep:
    """`first` is the index of the first value at the new level. It may also be any from `earliest` to `latest`."""

    first: int
    earliest: int
    latest: int


def odd_ones(values: Floats, least_step: float) -> list[int]:
    """Single values far above or far below both neighbours. The last has only one, so it is never odd."""
    kept = np.flatnonzero(np.isfinite(values))
    if len(kept) < 5:
        return []
    moves = np.diff(values[kept])
    far = np.abs(moves) > _ODD_DEVIATIONS * rough_noise(values[kept], least_step)
    odd = far[:-1] & far[1:] & (moves[:-1] * moves[1:] < 0)
    # The night between two odd ones only looks odd beside them.
    for at in range(1, len(odd)):
        odd[at] &= not odd[at - 1]
    return [int(index) for index in kept[1:-1][odd]]


def find_steps(values: Floats, *, risk: float, least_step: float, known_noise: float = 0) -> list[SeriesStep]:
    """`risk` is the chance of finding one where there is none. NaN is a gap. `known_noise` is a lower bound."""
    kept = np.flatnonzero(np.isfinite(values))
    if len(kept) < 3:
        return []
    series = values[kept] - values[kept].mean()
    edges = _partition(series, 1.5 * math.log(len(series)) * rough_noise(series, least_step) ** 2)
    while len(edges) > 2:
        for place in range(1, len(edges) - 1):
            edges[place] = edges[place - 1] + 1 + int(_gains(series[edges[place - 1] : edges[place + 1]]).argmax())
        variance, freedom = _variance(series, edges, max(known_noise, least_step / 4))
        stretches, lengths = np.split(series, edges[1:-1]), np.diff(edges)
        sizes = np.array([_modest_size(*pair, math.sqrt(variance)) for pair in pairwise(stretches)])
        scores = sizes / np.sqrt(variance * (1 / lengths[:-1] + 1 / lengths[1:]))
        scores[sizes < least_step] = 0
        # One value makes a level only as the last, or as the first of a few.
        scores[(lengths[:-1] == 1) & ((np.arange(len(scores)) > 0) | (len(series) > _FEW))] = 0
        tries = len(series) * (_MORE_TRIES if len(edges) > 3 else 1)
        if freedom and 2 * stdtr(freedom, -scores.min()) * tries <= risk:
            return [_step(series, edges[at - 1 : at + 2], variance, kept) for at in range(1, len(edges) - 1)]
        del edges[1 + int(scores.argmin())]
    return []


def rough_noise(series: Floats, least_step: float) -> float:
    """From the distances between neighbours, most of which no step touches."""
    return max(float(np.median(np.abs(np.diff(series)))) / _MEDIAN_DISTANCE, least_step / 4)


def _partition(series: Floats, penalty: float) -> list[int]:
    """The edges of the flat stretches that fit best, if each costs `penalty`. Only an outer one may be one value."""
    sums, size = np.concatenate([[0], series.cumsum()]), len(series)
    best, before = np.zeros(size + 1), np.zeros(size + 1, dtype=int)
    for end in range(1, size + 1):
        starts = np.arange(end if end in (1, size) else end - 1)
        costs = best[starts] - (sums[end] - sums[starts]) ** 2 / (end - starts) + penalty
        best[end], before[end] = costs.min(), costs.argmin()
    edges = [size]
    while edges[0]:
        edges.insert(0, int(before[edges[0]]))
    return edges


def _gains(stretch: Floats) -> Floats:
    """The sum of squares that a step explains, at each place after the first value."""
    left = np.arange(1, len(stretch))
    return np.asarray((stretch - stretch.mean()).cumsum()[:-1] ** 2 * len(stretch) / (left * (len(stretch) - left)))


def _modest_size(before: Floats, after: Floats, noise: float) -> float:
    """The distance between two levels. On each side, the farthest value counts as little more than the next one.

    Real noise has long tails, and one disturbed campaign must not make a step.
    """
    low, high = sorted((before, after), key=np.mean)
    sides = np.sort(-low), np.sort(high)
    for side in sides:
        side[-1] = min(side[-1], side[-2:][0] + noise / 2)
    return float(sum(side.mean() for side in sides))


def _variance(series: Floats, edges: list[int], least_noise: float) -> tuple[float, int]:
    squares = sum(float(series[a:b].var()) * (b - a) for a, b in pairwise(edges))
    freedom = len(series) - len(edges) + 1
    pooled = (squares + _WORTH_OF_KNOWN_NOISE * least_noise**2) / (freedom + _WORTH_OF_KNOWN_NOISE)
    return max(squares / max(freedom, 1), pooled), freedom


def _step(series: Floats, edges: list[int], variance: float, kept: Integers) -> SeriesStep:
    begin, first, end = edges
    gains = _gains(series[begin:end])
    places = [first, *(begin + 1 + np.flatnonzero(gains >= gains.max() - _PLAUSIBLE * variance))]
    return SeriesStep(int(kept[first]), int(kept[min(places) - 1]) + 1, int(kept[max(places)]))
