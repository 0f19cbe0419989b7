"""The rates within a latency target, in the words that the terminal and the report share."""

from collections.abc import Sequence

from innobench.analysis.slo.model import SloRate, SloStatus
from innobench.model.latency_target import LatencyTarget
from innobench.util.text import interval_text

_ABSENT: dict[SloStatus, str] = {
    "no-rate": "none",
    "some-repeats": "only in some repeats",
    "too-few-transactions": "too few transactions",
    "not-measured": "not measured",
}


def title(target: str) -> str:
    return f"Highest rate with {LatencyTarget.parse(target).words}"


def rate_text(one: SloRate) -> str:
    return _ABSENT[one.status] if one.rate is None else f"{one.rate:,.0f}"


def range_text(one: SloRate) -> str:
    if one.low is None:
        return ""
    if one.high is None:
        return f"{one.low:,.0f} or more"
    return interval_text(one.low, one.high, "{:,.0f}".format)


def range_notes(rates: Sequence[SloRate]) -> list[str]:
    """What the ranges of these rates mean."""
    repeats, notes = {one.repeats for one in rates if one.rate}, []
    if repeats - {1}:
        notes.append(
            "Each repeat makes its own search. A rate's range is a 95% interval over the repeats, widened by the step "
            "to the next rate that missed."
        )
    if 1 in repeats:
        notes.append(
            "With one repeat, a rate's range is only the step to the next rate that missed. It is no confidence "
            "interval. Use --repeats 3 or more."
        )
    return notes
