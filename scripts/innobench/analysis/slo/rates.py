"""From the searches of all repeats to one rate with its interval."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from innobench.analysis.points import ContenderResults, PointResult, mean
from innobench.analysis.slo.model import SloRate
from innobench.analysis.slo.searches import CellSearch, no_answer, searches_of, target_of
from innobench.model.latency_target import LatencyTarget
from innobench.stats.estimate import of_sample
from innobench.stats.rate_search import Bracket
from innobench.stats.risk import RISK
from innobench.util.text import count

# Of the throughput with no limit.
_SATURATED_SHARE = 0.95
# With fewer transactions above it, a percentile is rough.
_AMPLE_TAIL = 10


def interval(brackets: Sequence[Bracket]) -> tuple[float, float, float | None]:
    """The rate, and an interval that runs from below the rates that held to above those that missed."""
    held = [float(bracket.held) for bracket in brackets if bracket.held]
    missed = [float(bracket.missed) for bracket in brackets if bracket.missed]
    spread = math.exp(of_sample(np.log(held)).half_width(RISK)[0]) if len(held) > 1 else 1.0
    return mean(held), mean(held) / spread, mean(missed) * spread if len(missed) == len(held) else None


def rates_of(sides: Iterable[ContenderResults]) -> list[SloRate]:
    return [rate for side in sides for result in side.points.values() if (rate := rate_at(result))]


def rate_at(result: PointResult) -> SloRate | None:
    """None if the campaign has no latency target."""
    if not (target := target_of(result.campaign)):
        return None
    searches = [search for search in searches_of(result) if search.trials]
    unlimited = result.means.get("tps")
    rate = low = high = None
    if refusal := no_answer(result, target):
        status, note = refusal
    else:
        rate, low, high = interval([search.bracket for search in searches])
        status = "saturated" if unlimited and rate >= _SATURATED_SHARE * unlimited.value else "found"
        note = " ".join(_remarks(searches, target, saturated=status == "saturated"))
    return SloRate(
        contender=result.entry.id,
        contender_label=result.entry.label,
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


def _remarks(searches: Sequence[CellSearch], target: LatencyTarget, *, saturated: bool) -> Iterator[str]:
    if saturated:
        yield "The target holds right up to saturation, so throughput sets this rate, and latency does not."
    if any(not search.bracket.missed for search in searches):
        yield "In some repeat the highest rate that was tried held, so the true rate may be higher."
    made = min(
        trial.transactions for search in searches for trial in search.trials if trial.rate == search.bracket.held
    )
    if made * (1 - target.percent / 100) < _AMPLE_TAIL:
        yield f"A trial made only {count(made, 'transaction')}, so its {target.percentile} is rough. Raise --duration."
    if outvoted := sum(len(search.outvoted) for search in searches):
        yield f"{outvoted} of {sum(len(search.trials) for search in searches)} trials disagreed with the others."
