"""Adding up what came of the calls of each class."""

from collections import Counter
from dataclasses import dataclass, field
from typing import get_args

from innobench.jobs.upgrade.check.outcome import FAILS_ON_CURRENT, Outcome
from innobench.jobs.upgrade.check.plans import PlanPair
from innobench.jobs.upgrade.check.record import OnEngine, Query, QueryStatus
from innobench.jobs.upgrade.check.session import LONGEST_TEXT
from innobench.jobs.upgrade.findings.model import plain
from innobench.load.logs.model import QueryClass
from innobench.privacy.text import UserText

_FIRST_PLANS = 2
_SKIPPED: QueryStatus = "skipped"


@dataclass
class Tally:
    of: QueryClass
    calls: int = 0
    data_calls: int = 0
    empty: int = 0
    current_errors: int = 0
    uncompared: Counter[str] = field(default_factory=Counter)
    statuses: dict[QueryStatus, UserText] = field(default_factory=dict)
    example: UserText | None = None
    current_error: UserText = field(default_factory=UserText)
    error_too: UserText | None = None
    warnings: dict[int, UserText] = field(default_factory=dict)
    plans: PlanPair | None = None
    examined: list[tuple[int, int]] = field(default_factory=list)
    longest: float = 0
    untimed: str = ""

    def wants_plans(self, seconds: float | None) -> bool:
        """For the first calls, for ever fewer of the later ones, and for each that took far longer than all before."""
        is_slowest = (seconds or 0) > 2 * self.longest
        self.longest = max(self.longest, seconds or 0)
        return (
            is_slowest
            or self.calls < _FIRST_PLANS
            or (self.calls.bit_count() == 1 and self.calls.bit_length() % 2 == 1)
        )

    def add(self, outcome: Outcome, *, is_data: bool) -> None:
        self.calls += 1
        if is_data:
            self.data_calls += 1
            if outcome.uncompared:
                self.uncompared[outcome.uncompared] += 1
            else:
                self.empty += outcome.is_empty
        if outcome.current_error:
            self.current_errors += 1
            self.current_error = self.current_error or outcome.current_error
            self.error_too = self.error_too or outcome.error_too
        if outcome.error:
            self.untimed = "it fails on {candidate}"
        if outcome.plans:
            self.examined.append((outcome.plans.before.rows_examined, outcome.plans.after.rows_examined))
            self.plans = max(outcome.plans, self.plans or outcome.plans, key=lambda plans: plans.weight)
        self.warnings |= outcome.warnings
        self._note_status(outcome)

    def _note_status(self, outcome: Outcome) -> None:
        obstacle = outcome.obstacle
        status: QueryStatus
        if obstacle and outcome.error and (obstacle.absent or not outcome.follows):
            status, reason = "error", outcome.error
        elif obstacle and not outcome.follows:
            status, reason = "different-result", obstacle.error
        elif outcome.skipped:
            status, reason = "skipped", plain(outcome.uncompared)
        elif outcome.uncompared:
            status, reason = "not-comparable", plain(outcome.uncompared)
        elif "ok" in self.statuses:
            return
        else:
            status, reason = "ok", UserText()
        self.statuses.setdefault(status, reason)
        if obstacle and not (self.example or outcome.follows) and obstacle.kind == "statement":
            self.example = obstacle.example

    def result(self, current: str, candidate: str) -> Query:
        """Given the two labels."""
        means = [sum(side) / len(side) for side in zip(*self.examined, strict=True)] or [None, None]
        status = min(self.statuses or [_SKIPPED], key=get_args(QueryStatus).index)
        reason = self.statuses.get(status, plain("the check ended before it"))
        theirs, untimed = OnEngine(status="ok", reason=self.current_error, rows_examined=means[0]), self.untimed
        if self.calls and self.current_errors == self.calls:
            theirs, untimed = OnEngine(status="error", reason=self.current_error), "it fails on {current}"
            if str(reason) == FAILS_ON_CURRENT and self.error_too:
                status, reason = "error", self.error_too
        elif status == "skipped" or self.of.skipped:
            untimed = self.of.skipped or str(reason)
            theirs = OnEngine(status="skipped", reason=plain(untimed)) if "ok" not in self.statuses else theirs
        example = self.example or self.of.example
        return Query(
            id=self.of.id,
            query=str(self.of.query),
            kind=self.of.kind,
            example=UserText(example.literal[:LONGEST_TEXT], example.masked),
            calls=self.of.calls,
            seconds=self.of.seconds,
            data_calls=self.data_calls,
            compared=self.data_calls - self.uncompared.total(),
            empty=self.empty,
            uncompared=self.uncompared,
            current=theirs,
            candidate=OnEngine(status=status, reason=reason, rows_examined=means[1]),
            warnings=self.warnings,
            plans=self.plans,
            untimed=untimed.replace("{current}", current).replace("{candidate}", candidate),
        )
