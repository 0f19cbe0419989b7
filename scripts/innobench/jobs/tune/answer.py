"""What a tuning found. This is what --json prints."""

from innobench.analysis.compare.model import Judgement, Verdict
from innobench.jobs.tune.search.gains import Gain
from innobench.jobs.tune.search.model import Changes
from innobench.util.errors import Exit
from innobench.util.record import Record


class Effect(Gain):
    """One change, against the best configuration without it. `along` has the options that it needs."""

    option: str
    before: str
    value: str
    along: Changes
    reason: str


class Refused(Record):
    option: str
    value: str
    problem: str


class Promising(Record):
    """A change that is not in the file, since the time ended before it was decided. `ratio` is only an estimate."""

    option: str
    value: str
    ratio: float


class Unproved(Record):
    """A winner of the search that did not hold up."""

    changes: Changes
    gain: Gain | None
    problem: str


class EngineAnswer(Record):
    """The ratio is of `file` against the start. For a file without changes it is 1, and nothing was measured for it.

    `changes` has every option that the file sets anew, with `default` for one that it no longer sets. `start` and
    `best` are the mean figures. `tried` and `untried` are the options that were and were not screened. If only some
    values of an option were, `untried` has the others as `option=value`.
    """

    engine: str
    contender: str
    file: str
    changes: Changes
    ratio: float
    low: float
    high: float
    verdict: Verdict
    repeats: int
    interleaved: bool
    start: float
    best: float
    effects: list[Effect]
    fixed: Changes
    unproved: Unproved | None
    refused: list[Refused]
    promising: list[Promising]
    tried: list[str]
    untried: list[str]
    excluded: list[str]
    runs: int
    seconds: float
    may_have_missed: float | None
    pool_bytes: int
    memory_bytes: int
    connections: int
    all_connections_bytes: int
    cautions: list[str]
    course: list[tuple[float, float]]


class AtBest(Judgement):
    """One engine against the first, in the last campaign. It is inconclusive if either may be `not_at_best`."""

    contender: str
    baseline: str
    not_at_best: list[str] = []


class Answer(Record):
    """`point` says in words what was measured."""

    point: str
    metric: str
    memory_limit_bytes: int
    budget_seconds: float
    notes: list[str]
    engines: list[EngineAnswer]
    at_best: list[AtBest]
    report: str

    @property
    def exit_code(self) -> Exit:
        return Exit.UNDECIDED if any(engine.verdict == "inconclusive" for engine in self.engines) else Exit.DONE
