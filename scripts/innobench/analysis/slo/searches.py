"""The searches of a point, read from the raw output of their trials, and why they may give no answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from innobench.analysis import raw
from innobench.analysis.slo.model import SloStatus
from innobench.model.cell import Cell
from innobench.model.latency_target import LatencyTarget
from innobench.results import sysbench
from innobench.results.reader import Campaign
from innobench.results.trials import RateTrial, transactions_to_search, trial_file
from innobench.stats.rate_search import Bracket, bracket
from innobench.util.text import count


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


@raw.PerCell
def read_search(campaign: Campaign, cell: Cell) -> CellSearch:
    """If one trial's file is cut off, the search has no trials, since the rest would give another answer."""
    trials: list[RateTrial] = []
    target = target_of(campaign)
    while target and (text := campaign.text(cell, trial_file(len(trials) + 1))) is not None:
        run = sysbench.parse(text)
        if not run.rate or not (run.summary or run.queue_full):
            return CellSearch(cell, [])
        trials.append(RateTrial.of(run, run.rate, target))
    return CellSearch(cell, trials)


def searches_of(runs: raw.Runs) -> list[CellSearch]:
    return [read_search(runs.campaign, cell) for cell in runs.valid]


def highest_rate(campaign: Campaign, cell: Cell) -> int | None:
    return read_search(campaign, cell).bracket.held


def no_answer(runs: raw.Runs, target: LatencyTarget) -> tuple[SloStatus, str] | None:
    """A mean of only the repeats that found a rate would be too high, so all must have one."""
    searches, needed = searches_of(runs), transactions_to_search(target)
    if not searches:
        return "not-measured", "No repeat has a valid result."
    if (made := min(raw.run(runs.campaign, search.cell).transactions or 0 for search in searches)) < needed:
        return "too-few-transactions", (
            f"A run with no limit made only {count(made, 'transaction')}, and a search for {target.percentile} needs "
            f"{needed:,}. Raise --duration, or choose a lower percentile."
        )
    if damaged := [search.cell.id for search in searches if not search.trials]:
        return "not-measured", f"Trials of {damaged[0]} are absent or cut off. Run `innobench verify`."
    if not (without := [search for search in searches if not search.bracket.held]):
        return None
    if found := [search.bracket.held for search in searches if search.bracket.held]:
        return "some-repeats", (
            f"Only {len(found)} of {len(searches)} repeats found a rate that holds the target, at most "
            f"{max(found):,} TPS. The target is too close to the latency at low load, or the host is noisy."
        )
    missed = (trial for search in without for trial in search.trials if not trial.held)
    lowest = min(missed, key=lambda trial: trial.rate)
    seen = f"{target.percentile} was {lowest.latency_ms:g} ms" if lowest.latency_ms else "the queue filled"
    seen = seen if lowest.sustained else "the server did not keep up"
    note = f"No rate holds the target. At the lowest that was tried, {lowest.rate:,} TPS, {seen}."
    if lowest.transactions < needed:
        note += f" Lower rates give too few transactions for {target.percentile}. To try them, raise --duration."
    return "no-rate", note


def objection(sides: Sequence[raw.Runs]) -> str:
    """Why the rates of these sides at one point must not be judged, if they must not."""
    targets = {side: target for side in sides if (target := target_of(side.campaign))}
    if len(texts := set(map(str, targets.values()))) > 1:
        return f"the campaigns have different targets, {' and '.join(sorted(texts))}"
    lacking = [side.entry.label for side, target in targets.items() if no_answer(side, target)]
    return "" if not lacking else f"{lacking[0]} has no such rate" if len(lacking) == 1 else "neither has such a rate"
