"""What breaks: each contender's answers, set against the baseline's. A campaign uses this too, so it needs no numpy."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from innobench.jobs.upgrade.check.query_check import Answer, CheckedClass, PlanStep, QueryCheck
from innobench.privacy.text import UserText
from innobench.sqltext.comparable import varies
from innobench.sqltext.tables import tables
from innobench.util.text import count

# The gravest first.
QueryStatus = Literal["error", "different-result", "ok", "not-comparable", "skipped"]

_DENIED = {1044, 1045, 1095, 1142, 1143, 1227, 1370}
# Errors that come from the rows which are there, and not from the statement.
DATA_ERRORS = {1048, 1062, 1242, 1451, 1452, 3819, 4025}
_NOT_UNDERSTOOD = {1054, 1064, 1193, 1235, 1273, 1305}
_ONE_ROW = {"system", "const", "eq_ref"}
_WORSE_FACTOR, _WORSE_ROWS = 2, 100


@dataclass(frozen=True)
class Pairing:
    """One example on a contender and on the baseline. `why` holds no value from the log or the data."""

    ours: Answer
    theirs: Answer
    status: QueryStatus
    why: str = ""

    @property
    def both_ran(self) -> bool:
        return not (self.ours.code or self.theirs.code)

    @property
    def plan_changed(self) -> bool:
        ours, theirs = self.ours.plan, self.theirs.plan
        return self.both_ran and ours is not None and theirs is not None and _outline(ours) != _outline(theirs)

    @property
    def plan_is_worse(self) -> bool:
        limit = _WORSE_FACTOR * (self.theirs.rows_examined or 0) + _WORSE_ROWS
        return self.plan_changed and (self.ours.rows_examined or 0) > limit


@dataclass(frozen=True)
class ClassOutcome:
    """One class on one contender. `shown` is the example that best shows its status.

    What also fails on the baseline is no finding about the contender.
    """

    of: CheckedClass
    status: QueryStatus
    why: str = ""
    shown: Pairing | None = None
    pairings: list[Pairing] = field(default_factory=list)

    @property
    def is_finding(self) -> bool:
        return self.status == "different-result" or bool(
            self.status == "error" and self.shown and not self.shown.theirs.code
        )

    @property
    def changed_plan(self) -> Pairing | None:
        changed = [one for one in self.pairings if one.plan_changed]
        return max(changed, key=lambda one: (one.plan_is_worse, one.ours.rows_examined or 0), default=None)

    @property
    def new_warnings(self) -> dict[int, UserText]:
        pairs = [one for one in self.pairings if one.both_ran]
        known = {code for one in pairs for code in one.theirs.warnings}
        return {code: text for one in pairs for code, text in one.ours.warnings.items() if code not in known}

    @property
    def rows_examined(self) -> float | None:
        counts = [one.ours.rows_examined for one in self.pairings if one.ours.rows_examined is not None]
        return sum(counts) / len(counts) if counts else None


def _outline(plan: list[PlanStep]) -> object:
    """The order of tables, how each is read, and whether rows are sorted. Estimates and wording differ by family."""
    steps = [
        (
            step.table,
            "one row" if step.access in _ONE_ROW else step.access.partition("|")[0],
            step.key.partition("|")[0],
        )
        for step in plan
        if step.table and not step.table.startswith("<")
    ]
    return steps, any("Using filesort" in step.extra for step in plan)


def unequal_tables(ours: QueryCheck, theirs: QueryCheck) -> set[str]:
    return {name for name in ours.tables.keys() | theirs.tables if ours.tables.get(name) != theirs.tables.get(name)}


def _named(query: str, among: Collection[str]) -> list[str]:
    """Those of these tables, each `database.table`, that the query names."""
    written = {f"{database}.{name}" for database, name in tables(query)} if among else set()
    return sorted(table for table in among if written & {table.lower(), f".{table.lower().rpartition('.')[2]}"})


def _difference(own: CheckedClass, ours: Answer, theirs: Answer) -> tuple[QueryStatus, str]:
    """Between two answers that are no errors."""
    same_rows = (ours.rows, ours.unordered) == (theirs.rows, theirs.unordered)
    if same_rows and (ours.ordered == theirs.ordered or ours.promise != "ordered"):
        return "ok", ""
    if not (ours.repeatable and theirs.repeatable):
        return "not-comparable", "it gives other rows each time"
    if "nothing" in (ours.promise, theirs.promise) or (ours.promise == "count" and ours.rows == theirs.rows):
        return "not-comparable", "its answer depends on an order that it does not ask for"
    if ours.rows != theirs.rows:
        verb = "returns" if own.kind == "read" else "changes"
        return "different-result", f"it {verb} {count(ours.rows, 'row')} in place of {theirs.rows:,}"
    if ours.promise == "ordered" and own.kind == "read":
        if not (ours.tie_broken and theirs.tie_broken):
            return "not-comparable", "its rows may tie in their order"
        if any(one == other for one, other in zip(ours.tie_broken, theirs.tie_broken, strict=False)):
            return "ok", ""
    return "different-result", "it returns the same rows in another order" if same_rows else "it returns other values"


def _pair(own: CheckedClass, ours: Answer, theirs: Answer, doubt: str) -> Pairing:
    """`doubt` says why the two servers may not hold the same rows for it."""
    doubt = doubt or ("" if ours.before == theirs.before else "the statements that lead up to it ended differently")
    varying = varies(own.query)
    if ours.code:
        excused = not theirs.code and ours.code in DATA_ERRORS and (doubt or varying)
        return Pairing(ours, theirs, "not-comparable", excused) if excused else Pairing(ours, theirs, "error")
    if theirs.code and theirs.code not in DATA_ERRORS:
        return Pairing(ours, theirs, "not-comparable", "the baseline gives an error")
    status, why = _difference(own, ours, theirs)
    if theirs.code:
        status, why = "different-result", f"it succeeds, where the baseline gives error {theirs.code}"
    if varying and (own.kind == "read" or status != "ok"):
        return Pairing(ours, theirs, "not-comparable", varying)
    if doubt and status == "different-result":
        return Pairing(ours, theirs, "not-comparable", doubt)
    return Pairing(ours, theirs, status, why)


def _outcome(own: CheckedClass, pairings: list[Pairing]) -> ClassOutcome:
    if own.skipped or not pairings:
        return ClassOutcome(own, "skipped", own.skipped)
    if all(one.theirs.code in _DENIED for one in pairings):
        return ClassOutcome(own, "skipped", "it needs rights beyond the dump's databases")
    # An example that fails on both says nothing, as long as another one runs.
    telling = [one for one in pairings if not (one.ours.code and one.theirs.code)]
    failing = sorted(pairings, key=lambda one: one.ours.code not in _NOT_UNDERSTOOD)
    shown = min(telling or failing, key=lambda one: get_args(QueryStatus).index(one.status))
    return ClassOutcome(own, shown.status, shown.why, shown, pairings)


def _drift(classes: list[tuple[CheckedClass, CheckedClass]], known: Collection[str]) -> Iterator[tuple[str, int]]:
    """The tables in which an example may have left other rows on the two servers, and the number of that example."""
    for own, base in classes:
        for ours, theirs in zip(own.answers, base.answers, strict=False):
            differed = (bool(ours.code), ours.rows) != (bool(theirs.code), theirs.rows)
            if (ours.lasting or theirs.lasting or own.kind == "definition") and (differed or varies(own.query)):
                yield from ((table, ours.number) for table in _named(own.query, known) or known)


def outcomes(check: QueryCheck, baseline: QueryCheck) -> dict[str, ClassOutcome]:
    """By the id of the class. The baseline's own come from setting it against itself."""
    by_id = {one.id: one for one in baseline.classes}
    classes = [(own, by_id[own.id]) for own in check.classes if own.id in by_id]
    drift = [] if check is baseline else sorted(_drift(classes, baseline.tables), key=lambda pair: -pair[1])
    since = dict(drift) | dict.fromkeys(unequal_tables(check, baseline), -1)
    found = {}
    for own, base in classes:
        named, pairings = _named(own.query, since), []
        for ours, theirs in zip(own.answers, base.answers, strict=False):
            unlike = next((table for table in named if since[table] < ours.number), None)
            pairings.append(_pair(own, ours, theirs, f"the rows of {unlike} are not the same" if unlike else ""))
        found[own.id] = _outcome(own, pairings)
    return found


def left_out(checks: Mapping[str, QueryCheck], baseline: str) -> dict[str, str]:
    """The classes that no contender replays although they were run, and why. `checks` are by label."""
    reasons: dict[str, str] = {}
    for label, check in checks.items():
        unequal = unequal_tables(check, checks[baseline])
        for name, outcome in outcomes(check, checks[baseline]).items():
            if outcome.status == "error":
                reasons.setdefault(name, f"it fails on {label}")
            elif outcome.status == "skipped":
                reasons.setdefault(name, outcome.why)
            elif named := _named(outcome.of.query, unequal):
                reasons.setdefault(name, f"{label} holds other rows in {named[0]}")
    return reasons
