"""What a comparison holds. The closing table, the report and the gate all read these records."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from innobench.analysis.compare.step import Step
from innobench.analysis.drills.model import DrillResult
from innobench.analysis.failures import FailureKind, Rise
from innobench.analysis.method import Method, method_of
from innobench.analysis.metrics import DEFAULT_METRICS, METRICS
from innobench.analysis.slo.model import SloRate
from innobench.model.cell import Point
from innobench.util.grouping import grouped
from innobench.util.record import Record
from innobench.util.text import count, listing, too_wide
from innobench.util.units import format_size

Verdict = Literal["faster", "slower", "equivalent", "inconclusive"]
# Nobody runs a campaign of hundreds of repeats. Past both of these, the advice is to lower the noise.
_MOST_REPEATS, _MOST_TIMES = 30, 3

CautionKind = Literal[
    "more-errors",
    "hidden-stalls",
    "history-grew",
    "unsettled",
    "first-redo-pass",
    "different-builds",
    "connected",
    "own-pool",
]
CAUTION_NAMES: dict[CautionKind, str] = {
    "more-errors": "more errors or retries",
    "hidden-stalls": "stalls that turns hide",
    "history-grew": "growing history list",
    "unsettled": "unsettled start",
    "first-redo-pass": "first pass of the redo log",
    "different-builds": "different builds",
    "connected": "not pinned and not restarted",
    "own-pool": "another buffer pool",
}


def deciding_metric(point: Point) -> str:
    """At a fixed rate all contenders have the same throughput, and only latency tells them apart."""
    return "tps" if point.rate is None else "p95_ms"


def tier_heading(point: Point) -> str:
    return f"{point.workload} ({point.scenario}), pool {format_size(point.buffer_pool_bytes)}"


def describe(point: Point) -> str:
    rate = "" if point.rate is None else f" at {point.rate}/s"
    return f"{tier_heading(point)}, {count(point.threads, 'thread')}{rate}"


def ratio_figure(ratio: float) -> str:
    """Three digits or more, however small or large it is."""
    if ratio < 0.01:
        return f"{ratio:.{2 - math.floor(math.log10(max(ratio, 1e-9)))}f}"
    return f"{ratio:.3f}" if ratio < 10 else f"{ratio:.1f}" if ratio < 1000 else f"{ratio:,.0f}"


class Judgement(Record):
    """`ratio` is contender ÷ baseline, so for latency and costs "faster" goes with a ratio below 1.

    Single runs give no interval. `repeats_needed` is the total that settles an inconclusive verdict in about four
    new campaigns of five; it is None when the noise is unknown.
    """

    ratio: float
    low: float | None
    high: float | None
    verdict: Verdict
    repeats: int
    repeats_needed: int | None = None

    @property
    def within_noise(self) -> bool:
        """Whether the interval includes no difference at all."""
        return self.low is not None and self.high is not None and self.low <= 1 <= self.high

    @property
    def bounds(self) -> tuple[float, ...]:
        """The interval for a reader: none, if it is too wide to say anything."""
        return () if self.low is None or self.high is None or too_wide(self.low, self.high) else (self.low, self.high)

    @property
    def repeats_advised(self) -> int | None:
        """`repeats_needed` for a reader: none, if it is more than anyone would run."""
        most = max(_MOST_REPEATS, _MOST_TIMES * self.repeats)
        return self.repeats_needed if self.repeats_needed and self.repeats_needed <= most else None


class Caution(Record):
    """A reason not to take a verdict at face value. `contenders` are the labels of those that it was seen on."""

    kind: CautionKind
    contenders: list[str]


def caution_text(cautions: Sequence[Caution], *, sides: int = 2) -> str:
    """Each kind, and on whom unless that is all `sides`."""
    whose = [f" on {listing(caution.contenders)}" if len(caution.contenders) < sides else "" for caution in cautions]
    return "; ".join(CAUTION_NAMES[caution.kind] + where for caution, where in zip(cautions, whose, strict=True))


class PairJudgement(Judgement):
    """A judgement of one contender against one baseline, both by id and by label."""

    metric: str
    contender: str
    contender_label: str
    baseline: str
    baseline_label: str
    paired: bool
    interleaved: bool = False
    cautions: list[Caution] = []

    @property
    def method(self) -> Method:
        return method_of(self)


class PointJudgement(PairJudgement):
    """`value` and `baseline_value` are the two sides' means over the repeats that `ratio` rests on."""

    point: Point
    value: float
    baseline_value: float

    @property
    def decides(self) -> bool:
        """Whether it is what the point was measured for."""
        return self.metric == deciding_metric(self.point) or METRICS[self.metric].is_goal is not None


class Headline(PairJudgement):
    """The geometric mean of the ratios at `points` points. Each method has a headline of its own."""

    points: int

    @property
    def extent(self) -> str:
        return count(self.points, f"{self.method.word} point".strip())

    def covers(self, result: PointJudgement) -> bool:
        return (result.contender, result.metric, result.method) == (self.contender, self.metric, self.method)


class ErrorRise(Record):
    """At one point, more attempts failed on `contender` than on `other`. The shares are of all attempts.

    It is `in_baseline` if the baseline is the one with more. One that is not `clear` is large, but may be noise.
    """

    contender: str
    contender_label: str
    other: str
    other_label: str
    in_baseline: bool
    point: Point
    kind: FailureKind
    share: float
    other_share: float
    clear: bool

    @property
    def sentence(self) -> str:
        rise = Rise(self.kind, self.share, self.other_share, self.clear)
        return f"{self.contender_label} has {rise.than(self.other_label)} at {describe(self.point)}."


def rise_sentences(rises: Sequence[ErrorRise], most: int = 3) -> list[str]:
    """The largest ones of each contender."""
    sentences = []
    for label, found in grouped(rises, lambda rise: rise.contender_label).items():
        largest = sorted(found, key=lambda rise: rise.other_share - rise.share)
        sentences += [rise.sentence for rise in largest[:most]]
        sentences += [f"{label} has {count(len(largest) - most, 'smaller rise')} too."] if largest[most:] else []
    return sentences


class ValueJudgement(Judgement):
    """One value of a sweep against the one that measured best."""

    value: str


class Ranking(Record):
    """The values of a sweep for one contender, which is its `subject`: at one point, or over those of one tier.

    `others` are set against `reference`, which measured best. That is `best` only if they are all worse beyond the
    noise, and there is no `doubt` about its runs. `missing` are the values that have no figure there.

    In a cross of several names, a value is a row such as `(200, 4)`, and `combinations` has its parts by name.
    """

    sweep: str
    subject: str
    metric: str
    points: list[Point]
    whole_tier: bool
    best: str | None
    reference: str
    others: list[ValueJudgement]
    missing: list[str]
    doubt: str = ""
    gives_up: dict[str, list[str]] = {}
    combinations: dict[str, dict[str, str]] = {}

    @property
    def worse(self) -> list[ValueJudgement]:
        return [other for other in self.others if other.verdict == "slower"]

    @property
    def tied(self) -> list[str]:
        return [other.value for other in self.others if other.verdict != "slower"]

    def cause(self, cost: str, values: Sequence[str]) -> str:
        """What makes these values give it up. In a cross, that is one name if the others make no difference to it.

        `cost` may be without the explanation that follows its colon.
        """
        paying = {value for value, costs in self.gives_up.items() if any(own.startswith(cost) for own in costs)}
        for name in self.combinations.get(self.reference, {}):
            outcomes = {(parts.get(name), value in paying) for value, parts in self.combinations.items()}
            if len(outcomes) == len({part for part, _ in outcomes}):
                return f"{name} = {listing((self.combinations[value][name] for value in values), last='or')}"
        return f"{self.sweep} = {listing(values, last='or')}"

    def costs(self, values: Iterable[str]) -> list[str]:
        """A sentence for each thing that some of these values give up."""
        pairs = ((value, cost) for value in values for cost in self.gives_up.get(value, []))
        return [
            f"{self.cause(cost, [value for value, _ in same])} gives up {cost}."
            for cost, same in grouped(pairs, lambda pair: pair[1]).items()
        ]

    @property
    def _answer(self) -> str:
        metric, leading = METRICS[self.metric].name, listing([self.reference, *self.tied])
        if self.best is not None:
            return f"{self.sweep} = {self.best} has the best {metric}{' of those measured' if self.missing else ''}."
        if not self.others:
            why = f"only {self.reference} has a result"
        elif self.doubt:
            why = f"{self.reference} measured the best {metric}, but {self.doubt}"
        elif any(other.low is None for other in self.others):
            why = f"{leading} cannot be told apart in single runs"
        elif all(other.verdict in ("equivalent", "slower") for other in self.others):
            why = f"{leading} have the same {metric}, within the margin"
        else:
            why = f"noise hides any difference in {metric} between {leading}"
        return f"No {'combination' if self.combinations else 'value'} of {self.sweep} is shown to be best: {why}."

    @property
    def outcome(self) -> str:
        """The answer, with what the values that are not shown to be worse give up."""
        parts = [self._answer]
        if self.worse and not self.doubt:
            form = "{} at ×{}" if self.combinations else "{} (×{})"
            ratios = listing(form.format(other.value, ratio_figure(other.ratio)) for other in self.worse)
            than = "" if self.best is not None else f" than {self.reference}"
            parts.append(f"{ratios} {'is' if len(self.worse) == 1 else 'are'} worse{than}.")
        if self.missing:
            parts.append(f"There is no result for {listing(self.missing)}.")
        return " ".join([*parts, *self.costs([self.reference, *self.tied])])


class Gap(Record):
    """What was left out: a point with nothing like it on the other side, or lost cells.

    `contender` is a label. `metric` is set if only that one was left out. `skipped` says whose engine cannot run the
    operation, `other_rows` that the two gave different rows, and `emulated` that one of them was not measured.
    """

    contender: str
    point: Point | None
    reason: str
    unlike: bool
    metric: str | None = None
    skipped: Literal["contender", "baseline", "both"] | None = None
    other_rows: bool = False
    emulated: bool = False

    @property
    def is_harmless(self) -> bool:
        """What the baseline cannot run cannot have got slower."""
        return self.skipped in ("baseline", "both")

    @property
    def sentence(self) -> str:
        where = "" if self.point is None else f" at {describe(self.point)}"
        return f"{self.contender}{where}: {self.reason}"


class Remark(Record):
    """What is to be said about one operation on one contender, which is a label."""

    contender: str
    point: Point
    reason: str


class TextTable(NamedTuple):
    """The first row is the header. `align` has < or > for each column. The first `keys` columns say what a row is."""

    title: str
    rows: list[list[str]]
    align: str
    keys: int = 3


class Comparison(Record):
    """All intervals hold together at `confidence`. `noise` is the spread of throughput between restarts.

    `noise_in_turns` is the part of it that interleaved contenders did not share.
    `goal_tables` and `goal_notes` say more about a metric that the campaign was run to find.
    Of the `notes`, the `method_notes` only explain the figures. Those among the `cautions` weaken the verdicts.
    `steps` is filled only if each contender was set against the one before it. `skipped` has the operations that an
    engine cannot run, and `unmet` those that did not do what their names say.
    """

    margin: float
    confidence: float
    adaptive: bool
    noise: float | None
    noise_in_turns: float | None = None
    metrics: list[str] = list(DEFAULT_METRICS)
    headlines: list[Headline]
    points: list[PointJudgement]
    gaps: list[Gap]
    notes: list[str]
    slo: list[SloRate] = []
    drills: list[DrillResult] = []
    sweep: list[Ranking] = []
    errors: list[ErrorRise] = []
    steps: list[Step] = []
    skipped: list[Remark] = []
    unmet: list[Remark] = []
    goal_tables: list[TextTable] = Field(default=[], exclude=True)
    goal_notes: list[str] = Field(default=[], exclude=True)
    method_notes: list[str] = Field(default=[], exclude=True)
    cautions: list[str] = Field(default=[], exclude=True)

    @property
    def noise_text(self) -> str:
        text = "" if self.noise is None else f" Restarts moved throughput by {self.noise:.1%}."
        return text if self.noise_in_turns is None else f"{text} With turns, {self.noise_in_turns:.1%} was left."

    @property
    def open_points(self) -> set[Point]:
        """Where some contender's verdict is inconclusive, so that another repeat may help."""
        return {result.point for result in self.points if result.decides and result.verdict == "inconclusive"}
