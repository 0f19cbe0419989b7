"""A rise in errors or retries that the newest campaign still has. Throughput alone need not show one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from innobench.analysis import failures
from innobench.analysis.failures import FAILURE_NAMES, FailureKind, Rise, Tallies
from innobench.jobs.history.lineage import Lineage
from innobench.jobs.history.model import Place

# The usual rate is that of so many campaigns in a row, wherever it was lowest.
_RUN = 5


@dataclass(frozen=True)
class MoreErrors:
    """`first` is the index of the campaign since which each has had more. `tallies` has those of each campaign."""

    place: Place
    first: int
    rise: Rise
    tallies: dict[int, Tallies]
    comparisons: int

    def is_within(self, since: int, through: int) -> bool:
        """Whether it is the rise that these campaigns had, and has not grown."""
        known = [at for at in self.tallies if at <= through]
        if self.first > through or not known or known[-1] < since:
            return False
        return not failures.rises(self.tallies[max(self.tallies)], self.tallies[known[-1]], self.comparisons)


def _pooled(campaigns: Sequence[Tallies], kind: FailureKind) -> Tallies:
    return {kind: [run for tallies in campaigns for run in tallies[kind]]}


def more_errors(lineage: Lineage, comparisons: int) -> Iterator[MoreErrors]:
    """The risk is shared among `comparisons` series."""
    appearances = lineage.appearances
    for place in dict.fromkeys(place for appearance in appearances.values() for place in appearance.failures):
        for kind in FAILURE_NAMES:
            tallies = {
                at: {kind: runs}
                for at, appearance in appearances.items()
                if (runs := appearance.failures.get(place, {}).get(kind))
            }
            if len(tallies) < 2:
                continue
            *earlier, newest = tallies.values()
            length = min(_RUN, len(tallies) // 2)
            runs_of = (_pooled(earlier[at : at + length], kind) for at in range(len(earlier) - length + 1))
            # The very first campaign counts too, so that a rise right after it is not forgotten.
            usual = min([*runs_of, earlier[0]], key=lambda pooled: failures.share_of(pooled[kind]))
            # Any of the earlier runs could have been the lowest by luck.
            chances = comparisons * len(earlier)
            for rise in failures.rises(newest, usual, chances):
                middle = (rise.share + 2 * rise.other_share) / 3
                last_usual = max(at for at in tallies if failures.share_of(tallies[at][kind]) < middle)
                yield MoreErrors(place, min(at for at in tallies if at > last_usual), rise, tallies, chances)
