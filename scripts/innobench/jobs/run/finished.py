"""A round that has been measured."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from innobench.analysis.compare.model import Comparison
from innobench.analysis.compare.verdicts import compare
from innobench.analysis.points import ContenderResults, results_of
from innobench.campaign.run import Outcome
from innobench.jobs.report.output import write_html
from innobench.results.reader import Campaign


@dataclass(frozen=True)
class Round:
    campaign: Campaign
    outcome: Outcome

    @cached_property
    def comparison(self) -> Comparison:
        """The verdicts against the baseline, and the ranking of a sweep's values."""
        return compare(self.campaign)

    @property
    def results(self) -> dict[str, ContenderResults]:
        """By label, with the figures of each repeat, for a strategy that pools several rounds."""
        return {side.contender.label: side for side in results_of(self.campaign).values()}

    def write_report(self) -> Path:
        write_html([self.campaign], path := self.campaign.given / "report.html")
        return path
