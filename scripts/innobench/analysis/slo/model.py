"""The answer of `--slo` for one contender at one point."""

from typing import Literal

from innobench.model.cell import Point
from innobench.util.record import Record

SloStatus = Literal["found", "saturated", "no-rate", "some-repeats", "too-few-transactions", "not-measured"]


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
