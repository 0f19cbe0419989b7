"""What came of one statement on the two servers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.plans import PlanPair
from innobench.jobs.upgrade.check.session import Step
from innobench.jobs.upgrade.check.values import Row, shown
from innobench.jobs.upgrade.findings import causes
from innobench.jobs.upgrade.findings.causes import Cause
from innobench.jobs.upgrade.findings.model import Finding, plain
from innobench.privacy.text import UserText
from innobench.sqltext.fingerprint import class_id

FAILS_ON_CURRENT = "it fails on the current engine too"
BY_CHANCE = "its answer depends on an order that it does not ask for"
UNASKED_ORDER = Cause(
    "order not asked for", "If the application relies on that order, add an ORDER BY that ends with a unique key."
)
UNSORTED_GROUPS = Cause(
    "GROUP BY does not sort", "This engine does not sort by GROUP BY. Add ORDER BY with the same columns."
)
_FIRST_ROWS = 5
_SEE_BOTH = (
    "`innobench report --literals` shows both answers. Change the statement until they agree, or make sure that the"
    " application can take the new one."
)


@dataclass(slots=True)
class Outcome:
    """If its difference `follows` from an earlier finding, that one is among its `findings`.

    uncompared     why the answers say nothing, if they do not
    current_error  the current engine's error, and `error` the one that only the candidate gave
    error_too      the candidate's, where both gave one
    skipped        whether it was only read by the servers, and not run
    is_empty       whether it returned and changed no row
    """

    findings: list[Finding] = field(default_factory=list)
    uncompared: str = ""
    current_error: UserText | None = None
    error: UserText | None = None
    error_too: UserText | None = None
    warnings: dict[int, UserText] = field(default_factory=dict)
    plans: PlanPair | None = None
    follows: bool = False
    skipped: bool = False
    is_empty: bool = False

    @property
    def obstacle(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.blocks), None)

    def follows_from(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.follows = True
        self.uncompared = "an earlier finding stands in its way"


def finding(step: Step, cause: Cause, error: UserText | str, *, blocks: bool = True, **more: Any) -> Finding:
    """A cause that is not known is the statement's own."""
    return Finding(
        kind=step.kind,
        cause=cause.name or f"{more.get('code', 'answer')} in {class_id(step.subject)}",
        subjects=[step.subject],
        blocks=blocks,
        error=plain(error) if isinstance(error, str) else error,
        remedy=cause.remedy,
        example=step.example,
        **more,
    )


def first_rows(ours: Sequence[Row], theirs: Sequence[Row]) -> dict[str, Any]:
    sides = {"before": ours, "after": theirs}
    return {side: [UserText(shown(row)) for row in rows[:_FIRST_ROWS]] for side, rows in sides.items()}


def _other_collation(step: Step, pair: Pair) -> Cause:
    """Of a column that the statement names."""
    tables, names = {str(table): table for table in pair.candidate.schema.tables}, step.traits.words
    for table in (table for table in step.traits.reach.tables if str(table) in tables):
        theirs = {column.name: column.collation for column in tables[str(table)].columns}
        for column in (column for column in table.columns if column.collation and column.name.lower() in names):
            # Older releases say utf8 for utf8mb3.
            old, new = (name.replace("utf8_", "utf8mb3_") for name in (column.collation, theirs.get(column.name, "")))
            if new and old != new:
                return Cause(
                    f"collation {old} becomes {new}",
                    f"The likely cause is that {table}.{column.name} has the collation {new} here, in place of {old}."
                    " Give the column a collation that both engines have, with ALTER TABLE ... MODIFY ... COLLATE.",
                )
    return Cause("", "")


def known_to_differ(step: Step, pair: Pair, *, collations: bool = False) -> bool:
    """Whether it uses something that the two engines compute in different ways. Then chance is no excuse."""
    engines = pair.current.contender.engine, pair.candidate.contender.engine
    return bool(
        causes.of_difference(step.traits.code, (), *engines).name or (collations and _other_collation(step, pair).name)
    )


def cause_of_values(step: Step, pair: Pair, types: Sequence[str] = ()) -> Cause:
    """Where it is not known, all statements that go through one view or routine share it."""
    engines = pair.current.contender.engine, pair.candidate.contender.engine
    likely = causes.of_difference(step.traits.code, tuple(types), *engines)
    likely = likely if likely.name else _other_collation(step, pair)
    called = [program for program in step.traits.reach.programs if program.kind != "trigger" or step.kind == "object"]
    return Cause(likely.name or (f"values of {called[-1]}" if called else ""), likely.remedy or _SEE_BOTH)
