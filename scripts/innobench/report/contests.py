"""Who leads at each point. Only verdicts of `compare` make a leader or a tie.

page/contests.js does the same from `Contest.standings`, for the contenders that the reader has left in view.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

from innobench.analysis.compare.model import deciding_metric
from innobench.analysis.failures import rises
from innobench.analysis.metrics import METRICS, goal_of
from innobench.analysis.points import mean, unsound
from innobench.report import words
from innobench.report.points import Experiment, ReportPoint, side_by_side

# With repeats: lead, tie or undecided. In single runs: ahead by more than the margin, or close.
Lead = Literal["lead", "tie", "undecided", "ahead", "close", "alone", "none"]
# How a contender stands to a better one, as the first letter of that better one's Lead.
_LETTERS = {"slower": "l", "equivalent": "t"}


@dataclass(frozen=True)
class Contest:
    """The contenders at one point: those with a figure in `ranked`, the best first, and the others in `absent`."""

    metric: str
    ranked: Sequence[ReportPoint]
    values: Sequence[float]
    absent: Sequence[ReportPoint]

    @property
    def point(self) -> ReportPoint:
        return [*self.ranked, *self.absent][0]

    @property
    def load(self) -> str:
        return words.load(self.point.point)

    @cached_property
    def standings(self) -> list[str]:
        """For each contender, a letter for each that comes after it."""
        places = range(len(self.ranked))
        return ["".join(self._letter(better, worse) for worse in places[better + 1 :]) for better in places]

    def _letter(self, better: int, worse: int) -> str:
        ours, theirs = self.ranked[better], self.ranked[worse]
        # The runs that it lost may be its bad ones, and an attempt that fails is cheap.
        if ours.lost.keys() - {"missing"} or rises(ours.failures, theirs.failures, len(ours.experiment.points)):
            return "u"
        if min(len(ours.valid), len(theirs.valid)) < 2:
            if unsound([ours, theirs], self.metric):
                return "u"
            gap = METRICS[self.metric].sign * math.log(_ratio(ours, theirs, self.metric))
            return "a" if gap > -math.log1p(-ours.source.manifest.margin) else "c"
        if better and ours.entry.id not in ours.source.baselines:
            return "u"
        judged = theirs.judged_against(ours, self.metric)
        letter = _LETTERS.get(judged.verdict, "u") if judged else "u"
        return "u" if letter == "l" and _tied_in_sweep(ours, theirs, self.metric) else letter

    @property
    def contenders(self) -> list[ReportPoint]:
        """The best, and those that are not behind it."""
        letters = "t" + self.standings[0] if self.ranked else ""
        return [point for point, letter in zip(self.ranked, letters, strict=True) if letter not in "la"]

    @property
    def outcome(self) -> Lead:
        if len(self.ranked) < 2:
            return "alone" if self.ranked else "none"
        order: tuple[Lead, ...] = ("undecided", "close", "tie", "ahead", "lead")
        return next(outcome for outcome in order if outcome[0] in self.standings[0])

    @property
    def text(self) -> str:
        if not self.ranked:
            return "No result"
        names = [point.contender.short for point in self.contenders]
        among = " and ".join(names if len(names) < 3 else [names[0], f"{len(names) - 1} more"])
        gap = words.percent(abs(_ratio(self.ranked[0], self.ranked[:2][-1], self.metric) - 1))
        higher = METRICS[self.metric].sign > 0
        by = f"by {gap}" if higher else f"with {gap} less p95"
        texts = {
            "lead": f"{among}: leads {by}",
            "ahead": f"{among}: ahead {by}",
            "tie": f"Tie: {among}",
            "undecided": f"Undecided: {among}",
            "close": f"Too close: {among}",
            "alone": f"{among}: {words.number(self.values[0])} {'TPS' if higher else 'ms p95'}",
        }
        return texts[self.outcome] + (f" ({len(self.absent)} missing)" if self.absent else "")


def _tied_in_sweep(ours: ReportPoint, theirs: ReportPoint, metric: str) -> bool:
    """A sweep allows for the luck of being chosen as the best, and the grid must not name a value that it does not."""
    better, worse = ours.entry.sweep, theirs.entry.sweep
    if not (better and worse and better.subject == worse.subject):
        return False
    here = (better.subject, [ours.point], better.value, metric)
    return any(
        (ranking.subject, ranking.points, ranking.reference, ranking.metric) == here and worse.value in ranking.tied
        for ranking in ours.source.sweep
    )


def _figure(point: ReportPoint, metric: str) -> float | None:
    values = point.values[metric].values()
    is_void = METRICS[metric].is_goal and METRICS[metric].objection([point])
    return mean(values) if values and not is_void else None


def _ratio(ours: ReportPoint, theirs: ReportPoint, metric: str) -> float:
    """That of the verdict. It differs from that of the means if the repeats differ, or if turns hid waits."""
    if judged := theirs.offered_against(ours, metric):
        return 1 / judged.ratio
    if judged := ours.offered_against(theirs, metric):
        return judged.ratio
    return mean(ours.values[metric].values()) / mean(theirs.values[metric].values())


def _ranked(values: Mapping[ReportPoint, float], metric: str) -> list[ReportPoint]:
    """By how many others each is ahead of, and then by its own figure."""
    sign = METRICS[metric].sign
    wins = Counter(
        ours if sign * math.log(ratio) > 0 else theirs
        for ours, theirs in combinations(values, 2)
        if not math.isclose(ratio := _ratio(ours, theirs, metric), 1)
    )
    return sorted(values, key=lambda point: (-wins[point], -sign * values[point]))


def contests(experiment: Experiment, chosen: str = "") -> list[Contest]:
    """By the metric that decides each point, or by a `chosen` one that gets verdicts."""
    found = []
    for points in side_by_side(experiment.points):
        metric = chosen or goal_of(experiment.source.campaign) or deciding_metric(points[0].point)
        values = {point: value for point in points if (value := _figure(point, metric))}
        ranked = _ranked(values, metric)
        absent = [point for point in points if point not in values]
        found.append(Contest(metric, ranked, [values[point] for point in ranked], absent))
    return found
