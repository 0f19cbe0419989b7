"""Setting the same contenders in two experiments against each other, which may come from two campaigns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from innobench.analysis.compare.model import Judgement
from innobench.report.document import Group, Text
from innobench.report.points import Experiment, ReportContender, ReportPoint, peak
from innobench.report.scope import Scope
from innobench.util.grouping import grouped


@dataclass(frozen=True)
class Match:
    """One contender in one tier, at the thread levels that both experiments planned."""

    contender: ReportContender
    pool: int
    steps: Sequence[tuple[ReportPoint, ReportPoint]]
    peak: ReportPoint
    base_peak: ReportPoint

    @property
    def ratio(self) -> Judgement:
        return self.peak.over(self.base_peak)


def matches(experiment: Experiment, base: Experiment) -> Mapping[int, list[Match]]:
    """By rising tier."""
    found = []
    theirs = base.curves
    for pool, curves in experiment.curves.items():
        for contender, curve in curves.items():
            others = {point.threads: point for point in theirs.get(pool, {}).get(contender, [])}
            steps = [(point, others[point.threads]) for point in curve if point.threads in others]
            best, base_best = peak(ours for ours, _ in steps), peak(other for _, other in steps)
            if best and base_best:
                found.append(Match(contender, pool, steps, best, base_best))
    return grouped(found, lambda match: match.pool)


def peaks_of(*tiers: Sequence[Match]) -> list[ReportPoint]:
    return [point for tier in tiers for match in tier for point in (match.peak, match.base_peak)]


def unmatched(experiment: Experiment, base: Experiment) -> Group:
    text = f"{experiment.title} and {base.title} have results for no common contender, pool size and thread level."
    return Group([Text(text, "note")], Scope(experiments=(experiment.index, base.index)))


def change(base: Experiment, experiment: Experiment, what: str) -> str:
    """What differs between the two, with the campaigns' names if they are two."""
    apart = base.source is not experiment.source
    return what + (f" (in {experiment.source.name}, against {base.source.name})" if apart else "")
