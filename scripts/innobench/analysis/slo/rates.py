"""From the searches of all repeats to one rate with its interval, or to the reason why there is none."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from innobench.analysis import raw
from innobench.analysis.points import ContenderResults, PointResult, mean
from innobench.analysis.slo.model import SloRate, SloStatus
from innobench.analysis.slo.searches import CellSearch, target_of
from innobench.model.cell import Point
from innobench.model.latency_target import LatencyTarget
from innobench.results.reader import Campaign
from innobench.results.trials import transactions_to_search
from innobench.stats.estimate import by_point
from innobench.stats.rate_search import Bracket
from innobench.stats.risk import RISK
from innobench.util.text import count

# Of the throughput with no limit.
_SATURATED_SHARE = 0.95
# With fewer transactions above it, a percentile is rough.
_AMPLE_TAIL = 10


def interval(brackets: Sequence[Bracket]) -> tuple[float, float, float | None]:
    """The rate, and an interval that runs from below the rates that held to above those that missed."""
    held = [float(one.held) for one in brackets if one.held]
    missed = [float(one.missed) for one in brackets if one.missed]
    spread = 1.0
    if len(held) > 1:
        estimate = by_point(np.log([held]), np.zeros(1, dtype=np.int64))
        spread = math.exp(estimate.half_width(RISK)[0])
    return mean(held), mean(held) / spread, mean(missed) * spread if len(missed) == len(held) else None


def rates_of(sides: Iterable[ContenderResults]) -> list[SloRate]:
    return [rate for side in sides for own in side.points.values() if (rate := rate_at(side.campaign, own))]


def rate_at(campaign: Campaign, result: PointResult) -> SloRate | None:
    """None if the campaign has no latency target."""
    if not (target := target_of(campaign)):
        return None
    searches = [one for one in result.searches if one.trials]
    contender, unlimited = campaign.contenders[result.keys[0].contender], result.means.get("tps")
    rate = low = high = None
    if refusal := _no_answer(campaign, result, target):
        status, note = refusal
    else:
        rate, low, high = interval([one.bracket for one in searches])
        status = "saturated" if unlimited and rate >= _SATURATED_SHARE * unlimited.value else "found"
        note = " ".join(_remarks(searches, target, saturated=status == "saturated"))
    return SloRate(
        contender=contender.id,
        contender_label=contender.label,
        point=result.point,
        target=str(target),
        status=status,
        rate=rate,
        low=low,
        high=high,
        repeats=len(searches),
        unlimited_tps=unlimited.value if unlimited else None,
        note=note,
    )


def _no_answer(campaign: Campaign, result: PointResult, target: LatencyTarget) -> tuple[SloStatus, str] | None:
    """A mean of only the repeats that found a rate would be too high, so all must have one."""
    searches, needed = result.searches, transactions_to_search(target)
    if not searches:
        return "not-measured", "No repeat has a valid result."
    if (made := min(raw.run(campaign, one.cell).transactions or 0 for one in searches)) < needed:
        return "too-few-transactions", (
            f"A run with no limit made only {count(made, 'transaction')}, and a search for {target.percentile} needs "
            f"{needed:,}. Raise --duration, or choose a lower percentile."
        )
    if damaged := [one.cell.id for one in searches if not one.trials]:
        return "not-measured", f"Trials of {damaged[0]} are absent or cut off. Run `innobench verify`."
    if not (without := [one for one in searches if not one.bracket.held]):
        return None
    if found := [one.bracket.held for one in searches if one.bracket.held]:
        return "some-repeats", (
            f"Only {len(found)} of {len(searches)} repeats found a rate that holds the target, at most "
            f"{max(found):,} TPS. The target is too close to the latency at low load, or the host is noisy."
        )
    lowest = min((trial for one in without for trial in one.trials if not trial.held), key=lambda trial: trial.rate)
    seen = f"{target.percentile} was {lowest.latency_ms:g} ms" if lowest.latency_ms else "the queue filled"
    seen = seen if lowest.sustained else "the server did not keep up"
    note = f"No rate holds the target. At the lowest that was tried, {lowest.rate:,} TPS, {seen}."
    if lowest.transactions < needed:
        note += f" Lower rates give too few transactions for {target.percentile}. To try them, raise --duration."
    return "no-rate", note


def _remarks(searches: Sequence[CellSearch], target: LatencyTarget, *, saturated: bool) -> Iterator[str]:
    if saturated:
        yield "The target holds right up to saturation, so throughput sets this rate, and latency does not."
    if any(not one.bracket.missed for one in searches):
        yield "In some repeat the highest rate that was tried held, so the true rate may be higher."
    made = min(trial.transactions for one in searches for trial in one.trials if trial.rate == one.bracket.held)
    if made * (1 - target.percent / 100) < _AMPLE_TAIL:
        yield f"A trial made only {count(made, 'transaction')}, so its {target.percentile} is rough. Raise --duration."
    if outvoted := sum(len(one.outvoted) for one in searches):
        yield f"{outvoted} of {sum(len(one.trials) for one in searches)} trials disagreed with the others."


def no_verdict(sides: Sequence[ContenderResults], point: Point) -> str:
    """Why the rates of two sides at this point must not be set against each other, if they must not."""
    rates = list(filter(None, (rate_at(side.campaign, side.points[point]) for side in sides)))
    if len(targets := {one.target for one in rates}) > 1:
        return f"the campaigns have different targets, {' and '.join(sorted(targets))}"
    lacking = [one.contender_label for one in rates if one.rate is None]
    return "" if not lacking else f"{lacking[0]} has no such rate" if len(lacking) == 1 else "neither has such a rate"
