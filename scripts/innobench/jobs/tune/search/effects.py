"""What all runs so far say about each step.

A run's logarithm is its block's level plus the effects of its steps, so every run tells about every step. Most steps
are expected to do nothing, and a few to do much. That mixture is fitted by expectation propagation.

These figures choose the changes. The gain that is told to the user as proved never comes from here.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtr, softmax

from innobench.jobs.tune.search.model import Changes, Round, Run
from innobench.jobs.tune.search.space import Space
from innobench.stats.variance import Floats

# A change that gives less is not worth a line in the user's file.
LEAST_GAIN = 0.01
# For no effect, a small one, a large one and a huge one: how often it is expected, its mean and its spread.
_EXPECTED = {
    "guess": ((0.72, 0, 0.003), (0.23, 0, 0.03), (0.048, 0, 0.2), (0.002, 0, 0.8)),
    "asked": ((0.4, 0, 0.003), (0.27, 0, 0.04), (0.23, 0, 0.3), (0.1, 0, 1)),
    "repair": ((0.35, 0, 0.003), (0.25, 0.02, 0.04), (0.37, 0.25, 0.35), (0.03, 0.8, 0.8)),
}
# The noise of a run alone and in turns, until the runs show otherwise. It counts as much as this many of them.
_USUAL_NOISE, _WORTH_OF_USUAL_NOISE = np.array([0.09, 0.015]), 4
# One bottleneck hides the others, so a run says the less about them, the further it is behind the best.
_HIDING, _NEARLY_BEST = 0.3, 0.1
_TAIL_FREEDOM = 6
_PASSES = 25


def _scores(runs: Sequence[Run]) -> Floats:
    """A run pays for the work that it put off beyond the usual, and gets nothing for putting off less."""
    plain, steady = np.log(np.array([(run.figure, run.steady or run.figure) for run in runs], dtype=np.float64)).T
    scores = np.minimum(plain, steady + np.median(plain - steady))
    return np.asarray(scores - scores.mean())


def _blocks(rounds: Sequence[Round]) -> Iterator[tuple[bool, list[Changes], Floats]]:
    for measured in rounds:
        for block in dict.fromkeys(run.block for run in measured.runs):
            if len(runs := [run for run in measured.runs if run.block == block and run.figure]) > 1:
                yield measured.in_turns, [run.changes for run in runs], _scores(runs)


class Effects:
    """The arrays have an entry for each step, in logarithms. `noise` is that of one run: alone, and in turns."""

    def __init__(self, space: Space, rounds: Sequence[Round]) -> None:
        blocks, size = list(_blocks(rounds)), len(space.steps)
        numbers = np.array([number for number, (_, _, scores) in enumerate(blocks) for _ in scores], dtype=np.int64)
        self._table = space.table([changes for _, configurations, _ in blocks for changes in configurations])
        self._design = np.hstack([self._table, np.eye(len(blocks))[numbers]])
        self._scores = np.concatenate([np.zeros(0), *(scores for _, _, scores in blocks)])
        self._ways = np.array([in_turns for in_turns, _, _ in blocks], dtype=np.int64)[numbers]
        self._expected = np.array([_EXPECTED[step.outlook] for step in space.steps]).reshape(size, 4, 3).T
        self.noise: Floats = _USUAL_NOISE.copy()
        self._weights: Floats = self.noise[self._ways] ** -2.0
        # Each step's expectation, as the normal distribution that stands in for it: precision, and precision × mean.
        self._sites = np.stack([np.full(size, 25.0), np.zeros(size)])
        for _ in range(_PASSES):
            self._refine()

    def _refine(self) -> None:
        size, blocks = self._table.shape[1], self._design.shape[1] - self._table.shape[1]
        weighted = self._design.T * self._weights
        covariance = np.linalg.inv(weighted @ self._design + np.diag([*self._sites[0], *[0.01] * blocks]))
        fit = covariance @ (weighted @ self._scores + np.pad(self._sites[1], (0, blocks)))
        self.covariance: Floats = np.asarray(covariance[:size, :size], dtype=np.float64)
        variance = np.diag(self.covariance)
        # What the runs alone say of each step.
        seen_precision = np.maximum(1 / variance - self._sites[0], 1e-6)
        seen_shift = fit[:size] / variance - self._sites[1]
        self.seen: Floats = seen_shift / seen_precision
        self.error: Floats = seen_precision**-0.5
        self._combine(seen_precision, seen_shift)
        self._weigh(fit, ((self._design @ covariance) * self._design).sum(axis=1))

    def _combine(self, seen_precision: Floats, seen_shift: Floats) -> None:
        shares, means, spreads = self._expected
        precisions = spreads**-2 + seen_precision
        centres, widths = (means / spreads**2 + seen_shift) / precisions, precisions**-0.5
        evidence = np.log(shares * widths / spreads) + (centres**2 * precisions - (means / spreads) ** 2) / 2
        shares = softmax(evidence, axis=0)
        self.mean: Floats = (shares * centres).sum(axis=0)
        variance = (shares * (widths**2 + (centres - self.mean) ** 2)).sum(axis=0)
        precision = np.maximum(1 / variance - seen_precision, 4)
        self._sites = (self._sites + np.stack([precision, self.mean * (precision + seen_precision) - seen_shift])) / 2
        above = (centres - LEAST_GAIN) / widths
        self.chance: Floats = (shares * ndtr(above)).sum(axis=0)
        best_case = (shares * widths * (above * ndtr(above) + np.exp(-(above**2) / 2) / math.sqrt(math.tau))).sum(
            axis=0
        )
        # What knowing the truth about a step is expected to add.
        self.at_stake: Floats = best_case - np.maximum(self.mean - LEAST_GAIN, 0)

    def _weigh(self, fit: Floats, fit_variance: Floats) -> None:
        squares = (self._scores - self._design @ fit) ** 2 + fit_variance
        levels = self._table @ fit[: self._table.shape[1]]
        hidden = (_HIDING * np.maximum(levels.max(initial=0) - levels - _NEARLY_BEST, 0)) ** 2
        own = self.noise[self._ways] ** 2
        self._weights = (_TAIL_FREEDOM + 1) / (_TAIL_FREEDOM * (own + hidden) + squares)
        telling = own / (own + hidden)
        totals = np.bincount(self._ways, telling * own * self._weights * squares, minlength=2)
        counts = np.bincount(self._ways, telling, minlength=2)
        self.noise = np.sqrt((totals + _WORTH_OF_USUAL_NOISE * _USUAL_NOISE**2) / (counts + _WORTH_OF_USUAL_NOISE))
