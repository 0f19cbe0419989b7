"""What a history holds. `history --json` prints these records."""

from typing import Literal

from innobench.analysis.compare.model import Metric
from innobench.engine import Record
from innobench.report.terms import SCENARIOS
from innobench.text import count


class Place(Record):
    """A point by the name of its tier, which stays the same when a suite's data and so its pool grow."""

    scenario: str
    workload: str
    tier: str
    threads: int
    rate: int | None = None

    @property
    def heading(self) -> str:
        return f"{self.workload} ({SCENARIOS.get(self.scenario, self.scenario)}), tier {self.tier}"

    @property
    def load(self) -> str:
        return count(self.threads, "thread") + (f" at {self.rate}/s" if self.rate else "")


class Event(Record):
    """Something other than a contender's build that differs from the campaign before."""

    campaign: str
    kind: Literal["host", "suite", "settings", "baseline", "innobench"]
    text: str


class Moment(Record):
    """One campaign, by its folder as it was given. `builds` is by contender."""

    campaign: str
    date: str | None
    builds: dict[str, str]


class Trend(Record):
    """A value, or None, for each campaign: the ratio to the baseline if it is `relative`.

    `levels` are the means between changes, and `errors` the standard errors of the logarithms within each campaign.
    """

    contender: str
    metric: Metric
    point: Place
    relative: bool
    values: list[float | None]
    errors: list[float | None]
    levels: list[float | None] = []


class PlaceChange(Record):
    point: Place
    ratio: float


class LevelChange(Record):
    """`ratio` is the new level ÷ the one before. It first shows in `campaign`, or any from `earliest` to `latest`.

    `campaigns_since` counts those at the new level.
    """

    campaign: str
    date: str | None
    contender: str
    metric: Metric
    ratio: float
    worse: bool
    relative: bool
    points: list[PlaceChange]
    earliest: str
    latest: str
    campaigns_since: int
    build_before: str
    build_after: str
    coincides: list[Event]


class History(Record):
    """`changes` has the oldest first. `odd` are the campaigns that stood out alone, and count in no level."""

    campaigns: list[Moment]
    baseline: str | None
    changes: list[LevelChange]
    newest_is_worse: bool
    odd: list[str]
    events: list[Event]
    series: list[Trend]
    notes: list[str]
