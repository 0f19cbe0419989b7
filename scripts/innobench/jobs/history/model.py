"""What a history holds. `history --json` prints these records."""

import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, StringConstraints, computed_field, model_validator

from innobench.analysis.compare.gate import Outcome
from innobench.analysis.failures import FAILURE_NAMES
from innobench.analysis.metrics import judged_metrics
from innobench.report.terms import SCENARIOS
from innobench.util.record import Record
from innobench.util.text import count

MissingKind = Literal["lost", "dropped", "unmeasured", "too-few"]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# TOML reads a date without quotes as a date, and a campaign's folder may be named by one.
_AS_TEXT = BeforeValidator(lambda value: value.isoformat() if isinstance(value, datetime.date) else value)


def _known(metric: str) -> str:
    if metric not in (known := [*judged_metrics(), *FAILURE_NAMES]):
        raise ValueError(f"it must be one of {', '.join(known)}")
    return metric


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
    def key(self) -> str:
        """Its name in `--retire`."""
        return "/".join(map(str, filter(None, [self.workload, self.scenario, self.tier, self.threads, self.rate])))

    def __str__(self) -> str:
        return f"{self.heading}, {self.load}"

    @property
    def load(self) -> str:
        return count(self.threads, "thread") + (f" at {self.rate}/s" if self.rate else "")


class Event(Record):
    """Something other than a contender's build that differs from the campaign before."""

    campaign: str
    kind: Literal["host", "suite", "settings", "baseline", "innobench"]
    text: str


class Moment(Record):
    """One campaign, by its folder as it was given. Accepted losses call it `name`. `builds` is by contender.

    `unrecorded` says which of the host and the settings its files do not tell.
    """

    campaign: str
    name: str
    date: str | None
    builds: dict[str, str]
    unrecorded: list[str] = []


class Trend(Record):
    """A value, or None, for each campaign: the ratio to the baseline if it is `relative`.

    `levels` are the means between changes, and `errors` the standard errors of the logarithms within each campaign.
    """

    contender: str
    metric: str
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

    `campaigns_since` counts those at the new level. What is `unrecorded` around it may have changed too, unseen.
    """

    campaign: str
    date: str | None
    contender: str
    metric: str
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
    unrecorded: list[str] = []


class Acceptance(Record):
    """A contender's loss from the campaign `since` on is accepted, as large as it was up to `through`.

    Without `metrics`, it is accepted in all of them.
    """

    model_config = ConfigDict(extra="forbid")

    contender: Words
    since: Annotated[Words, _AS_TEXT]
    through: Annotated[str, _AS_TEXT] = ""
    metrics: list[Annotated[str, AfterValidator(_known)]] = []
    reason: Words
    date: Annotated[str, _AS_TEXT] = ""


class Retirement(Record):
    """A contender, a point, or one contender's point, is no longer measured `after` that campaign."""

    model_config = ConfigDict(extra="forbid")

    contender: str = ""
    point: str = ""
    after: Annotated[Words, _AS_TEXT]
    reason: Words
    date: Annotated[str, _AS_TEXT] = ""

    @model_validator(mode="after")
    def _names_something(self) -> "Retirement":
        if not (self.contender or self.point):
            raise ValueError("it needs a contender or a point")
        return self


class PlaceLoss(Record):
    """`ratio` is today's level ÷ the one before the loss. A rise in errors has the shares of all attempts instead."""

    point: Place
    ratio: float | None = None
    share: float | None = None
    share_before: float | None = None


class Loss(Record):
    """A loss from `campaign` on that was not made good. `id` is what `--accept` takes.

    One that is not `shown` is too large to pass, but may be noise or the host.
    """

    id: str
    contender: str
    metric: str
    campaign: str
    date: str | None
    shown: bool
    points: list[PlaceLoss]
    accepted: Acceptance | None


class Missing(Record):
    """Points of a contender that have no answer, which may be all of them. `ids` are what `--retire` takes."""

    contender: str
    kind: MissingKind
    reason: str
    points: list[Place]
    everywhere: bool
    ids: list[str]
    retired: Retirement | None


class History(Record):
    """`changes` has the oldest first. `odd` are the campaigns that stood out alone, and count in no level.

    `unused` are the accepted losses that cover nothing here, such as one that was made good.
    """

    campaigns: list[Moment]
    baseline: str | None
    changes: list[LevelChange]
    newest_is_worse: bool
    odd: list[str]
    events: list[Event]
    series: list[Trend]
    notes: list[str]
    losses: list[Loss]
    missing: list[Missing]
    unused: list[Acceptance]

    @property
    def open_losses(self) -> list[Loss]:
        return [loss for loss in self.losses if not loss.accepted]

    @property
    def open_missing(self) -> list[Missing]:
        return [missing for missing in self.missing if not missing.retired]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Outcome:
        if any(loss.shown for loss in self.open_losses):
            return "failed"
        return "undecided" if self.open_losses or self.open_missing else "passed"
