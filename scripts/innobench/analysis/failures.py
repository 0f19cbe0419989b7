"""How many attempts of a run failed, and whether that is clearly more than in other runs."""

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from scipy.special import stdtr

from innobench.analysis import raw
from innobench.model.cell import Cell
from innobench.results.reader import Campaign
from innobench.results.sysbench import Run

# The chance of a clear rise between equal servers, over all that one answer covers.
RISK = 0.002
# A smaller rise does not count, however sure it is: as a factor, and as a share of all attempts. A factor is that of
# the failures for each success, since a share near 100% has no room to grow.
_LEAST_FACTOR, _LEAST_SHARE = 1.2, 0.0001
# A rise by one of these factors and its share is not passed over, even if only some runs have it.
_LARGE, _LARGE_COUNT = {3: 0.01, 1.5: 0.05, 1.3: 0.08}, 30
# Until the runs show otherwise, a restart is taken to move a rate of deadlocks by a quarter.
_USUAL_NOISE, _WORTH_OF_USUAL_NOISE = 0.25, 4


# The kinds are judged apart, so that a script which reconnects on purpose hides no errors.
FailureKind = Literal["errors", "reconnects", "failed-statements"]
FAILURE_NAMES: dict[FailureKind, str] = {
    "errors": "errors or retries",
    "reconnects": "reconnects",
    "failed-statements": "failed statements",
}


class Rise(NamedTuple):
    """The shares of the attempts that failed. A rise that is not `clear` is large, but the runs disagree about it."""

    kind: FailureKind
    share: float
    other_share: float
    clear: bool

    def than(self, other: str) -> str:
        shares = f"{share_text(self.share)} of its attempts, against {share_text(self.other_share)}"
        return f"more {FAILURE_NAMES[self.kind]} than {other} ({shares}{'' if self.clear else ', which may be noise'})"


def share_text(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share * 100:.2g}%" if share >= 1e-6 else "0%"


class FailureCount(NamedTuple):
    failed: int
    attempts: int


Tallies = dict[FailureKind, list[FailureCount]]


def _of_run(run: Run) -> Iterator[tuple[FailureKind, FailureCount]]:
    finished, summary = run.transactions or 0, run.summary
    errors = summary.errors if summary else None
    if errors is None and run.errors_per_s is not None and math.isfinite(run.errors_per_s):
        errors = round(run.errors_per_s * (run.seconds or 0))
    if errors is not None:
        yield "errors", FailureCount(errors, finished + errors)
    if summary and summary.reconnects is not None:
        yield "reconnects", FailureCount(summary.reconnects, finished + summary.reconnects)
    if classes := run.query_classes.values():
        failed, done = (round(sum(figures.get(name, 0) for figures in classes)) for name in ("errors", "count"))
        yield "failed-statements", FailureCount(failed, failed + done)


def tallies(campaign: Campaign, cells: Sequence[Cell]) -> Tallies:
    """A tally for each cell that has a count of that kind."""
    found: Tallies = {}
    for cell in cells:
        for kind, tally in _of_run(raw.run(campaign, cell)):
            if tally.attempts:
                found.setdefault(kind, []).append(tally)
    return found


def share_of(runs: Sequence[FailureCount]) -> float:
    return sum(run.failed for run in runs) / sum(run.attempts for run in runs)


def _rose(share: float, other: float, factor: float, more: float) -> bool:
    return share >= other + more and share * (1 - other) >= factor * other * (1 - share)


def rises(ours: Tallies, theirs: Tallies, comparisons: int = 1) -> list[Rise]:
    """The kinds of which `ours` has more. The risk is shared among as many calls as `comparisons` says."""
    found = []
    for kind in (kind for kind in ours if kind in theirs):
        share, other = share_of(ours[kind]), share_of(theirs[kind])
        if not _rose(share, other, _LEAST_FACTOR, _LEAST_SHARE):
            continue
        clear = _chance(ours[kind], theirs[kind]) <= RISK / comparisons
        large = any(_rose(share, other, factor, more) for factor, more in _LARGE.items())
        if clear or (large and sum(run.failed for run in ours[kind]) >= _LARGE_COUNT):
            found.append(Rise(kind, share, other, clear))
    return found


def _chance(ours: Sequence[FailureCount], theirs: Sequence[FailureCount]) -> float:
    """A one-sided t-test on the arcsine roots of the shares, whose noise from counting is the same at any rate.

    Deadlocks come in bursts, so the run is the unit, and the noise of counting is only the least that there can be.
    """
    sides = [[math.asin(math.sqrt(run.failed / run.attempts)) for run in runs] for runs in (ours, theirs)]
    means = [statistics.fmean(roots) for roots in sides]
    counting = statistics.fmean(1 / (4 * run.attempts) for run in (*ours, *theirs))
    usual = counting + (_USUAL_NOISE * math.sin(sum(means)) / 4) ** 2
    squares = sum((root - mean) ** 2 for roots, mean in zip(sides, means, strict=True) for root in roots)
    freedom = len(ours) + len(theirs) - 2 + _WORTH_OF_USUAL_NOISE
    variance = max((squares + _WORTH_OF_USUAL_NOISE * usual) / freedom, counting)
    return float(stdtr(freedom, (means[1] - means[0]) / math.sqrt(variance * (1 / len(ours) + 1 / len(theirs)))))
