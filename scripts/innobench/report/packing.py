"""Per-second series, made small enough to travel inside the page."""

import base64
from collections.abc import Iterable

import numpy as np

from innobench.stats.variance import Floats

# A value is stored as 16 bits of its logarithm, within 0.04% from 1e-6 to 1e14. Code 0 is a gap, and 1 is zero.
STEPS = 1400
UNITY = 20_000


def pack(values: Floats) -> str:
    with np.errstate(divide="ignore", invalid="ignore"):
        codes = np.clip(np.rint(np.log(values) * STEPS) + UNITY, 2, 0xFFFF)
    codes = np.where(np.isfinite(values), np.where(values > 0, codes, 1), 0)
    return base64.b64encode(codes.astype("<u2").tobytes()).decode()


def thin(seconds: Floats, values: Floats, most: int, *, peaks: bool = False) -> tuple[float, int, Floats]:
    """A series on an even grid of at most `most` points: the first point's second, the step, and the points.

    Each point is the mean of its samples, or with `peaks` their maximum. One with no sample is NaN.
    """
    whole = np.rint(seconds).astype(np.int64)
    first = int(whole.min())
    spacing = max(int(np.median(np.diff(whole))), 1) if len(whole) > 1 else 1
    step = spacing * ((int(whole.max()) - first) // (spacing * most) + 1)
    places = (whole - first) // step
    size = int(places.max()) + 1
    known = np.isfinite(values)
    if peaks:
        points = np.full(size, np.nan)
        np.fmax.at(points, places[known], values[known])
    else:
        with np.errstate(invalid="ignore"):
            points = np.bincount(places[known], values[known], size) / np.bincount(places[known], minlength=size)
    return first + (step - spacing) / 2, step, points


def stretches(seconds: Iterable[int], most: int) -> list[tuple[int, int]]:
    """Ascending seconds as at most `most` ranges. Near neighbours are joined until they fit, so none is lost."""
    ranges = [(second, second) for second in seconds]
    reach = 1
    while reach == 1 or len(ranges) > most:
        joined: list[tuple[int, int]] = []
        for first, last in ranges:
            if joined and first - joined[-1][1] <= reach:
                first = joined.pop()[0]
            joined.append((first, last))
        ranges, reach = joined, reach * 2
    return ranges
