"""The answer of `--slo` for one contender at one point, in the words that terminal and report share."""

from collections.abc import Sequence
from typing import Literal

from innobench.model.cell import Point
from innobench.model.latency_target import LatencyTarget
from innobench.util.record import Record
from innobench.util.text import interval_text

SloStatus = Literal["found", "saturated", "no-rate", "some-repeats", "too-few-transactions", "not-measured"]


_ABSENT: dict[SloStatus, str] = {
    "no-rate": "none",
    "some-repeats": "only in some repeats",
    "too-few-transactions": "too few transactions",
    "not-measured": "not measured",
}


class SloRate(Record):
    """`rate` is the geometric mean of each repeat's highest rate that held. Only `found` and `saturated` have one.

    `low` and `high` are a 95% interval, or with one repeat only the search's bracket. `high` is None if no trial above
    the rate missed in some repeat. `repeats` counts the searches, and `unlimited_tps` is the throughput with no limit.
    """

    contender: str
    contender_label: str
    point: Point
    target: str
    status: SloStatus
    rate: float | None = None
    low: float | None = None
    high: float | None = None
    repeats: int = 0
    unlimited_tps: float | None = None
    note: str = ""

    @property
    def rate_text(self) -> str:
        return _ABSENT[self.status] if self.rate is None else f"{self.rate:,.0f}"

    @property
    def range_text(self) -> str:
        if self.low is None:
            return ""
        if self.high is None:
            return f"{self.low:,.0f} or more"
        return interval_text(self.low, self.high, "{:,.0f}".format)


def title(target: str) -> str:
    return f"Highest rate with {LatencyTarget.parse(target).words}"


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
