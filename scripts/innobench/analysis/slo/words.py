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


def rate_text(found: SloRate) -> str:
    return _ABSENT[found.status] if found.rate is None else f"{found.rate:,.0f}"


def range_text(found: SloRate) -> str:
    if found.low is None:
        return ""
    if found.high is None:
        return f"{found.low:,.0f} or more"
    return interval_text(found.low, found.high, "{:,.0f}".format)


def range_notes(rates: Sequence[SloRate]) -> list[str]:
    """What the ranges of these rates mean."""
    repeats, notes = {found.repeats for found in rates if found.rate}, []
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
