"""Setting the same contenders in two experiments against each other, which may come from two campaigns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from innobench.report.readings import Entrant, Experiment, Figure, Reading, grouped, peak


@dataclass(frozen=True)
class Match:
    """One contender in one tier, at the thread levels that both experiments planned."""

    entrant: Entrant
    pool: int
    steps: Sequence[tuple[Reading, Reading]]
    peak: Reading
    base_peak: Reading

    @property
    def ratio(self) -> Figure:
        return self.peak.tps.over(self.base_peak.tps)


def matches(experiment: Experiment, base: Experiment) -> Mapping[int, list[Match]]:
    """By rising tier."""
    found = []
    theirs = base.sweeps
    for pool, sweeps in experiment.sweeps.items():
        for entrant, sweep in sweeps.items():
            others = {reading.threads: reading for reading in theirs.get(pool, {}).get(entrant, [])}
            steps = [(reading, others[reading.threads]) for reading in sweep if reading.threads in others]
            best, base_best = peak(ours for ours, _ in steps), peak(other for _, other in steps)
            if best and base_best:
                found.append(Match(entrant, pool, steps, best, base_best))
    return grouped(found, lambda match: match.pool)


def peaks_of(found: Sequence[Match]) -> list[Reading]:
    return [reading for match in found for reading in (match.peak, match.base_peak)]


def unmatched(experiment: Experiment, base: Experiment) -> str:
    return f"{experiment.title} and {base.title} have results for no common contender, pool size and thread level."
