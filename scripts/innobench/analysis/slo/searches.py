"""A cell's search, read from the raw output of its trials."""

from dataclasses import dataclass
from functools import cached_property

from innobench.model.cell import Cell
from innobench.model.latency_target import LatencyTarget
from innobench.results import sysbench
from innobench.results.reader import Campaign
from innobench.results.trials import RateTrial, trial_file
from innobench.stats.rate_search import Bracket, bracket


@dataclass(frozen=True)
class CellSearch:
    """`trials` are in the order in which they ran."""

    cell: Cell
    trials: list[RateTrial]

    @cached_property
    def bracket(self) -> Bracket:
        return bracket([(trial.rate, trial.held) for trial in self.trials])

    @property
    def outvoted(self) -> list[RateTrial]:
        """The trials on the wrong side of the answer."""
        return [trial for trial in self.trials if trial.held != (trial.rate <= (self.bracket.held or 0))]


def target_of(campaign: Campaign) -> LatencyTarget | None:
    return LatencyTarget.parse(text) if (text := campaign.manifest.suite.slo) else None


def read_search(campaign: Campaign, cell: Cell, target: LatencyTarget) -> CellSearch:
    """If one trial's file is cut off, the search has no trials, since the rest would give another answer."""
    trials: list[RateTrial] = []
    while (text := campaign.text(cell, trial_file(len(trials) + 1))) is not None:
        run = sysbench.parse(text)
        if not run.rate or not (run.summary or run.queue_full):
            return CellSearch(cell, [])
        trials.append(RateTrial.of(run, run.rate, target))
    return CellSearch(cell, trials)
