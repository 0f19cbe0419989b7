"""What breaks: each contender's answers, set against the baseline's."""

import operator
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import get_args

from innobench.jobs.upgrade.check.record import QueryStatus
from innobench.jobs.upgrade.older.query_check import Answer, CheckedClass, QueryCheck
from innobench.privacy.text import UserText
from innobench.sqltext.comparable import topic
from innobench.sqltext.tables import tables
from innobench.util.text import count

_DENIED = {1044, 1045, 1095, 1142, 1143, 1227, 1370}
# Errors that come from the rows which are there, and not from the statement.
DATA_ERRORS = {1048, 1062, 1242, 1451, 1452, 3819, 4025}
_NOT_UNDERSTOOD = {1054, 1064, 1193, 1235, 1273, 1305}
_CALLS = (
    "rand|uuid|uuid_short|uuid_v4|uuid_v7|sys_guid|random_bytes|now|sysdate|curdate|curtime|connection_id|version"
    "|last_insert_id|found_rows|row_count|user|session_user|system_user|database|schema|nextval|lastval|is_used_lock"
    "|is_free_lock"
)
_VARYING = re.compile(
    rf"(?<![\w$.`])(?:(?:{_CALLS}) ?\(|unix_timestamp ?\( ?\)|(?:next|previous) value for"
    r"|(?:current|utc)_(?:timestamp|date|time|user|role)\b|localtime(?:stamp)?\b)"
)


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


@dataclass(frozen=True)
class ClassOutcome:
    """One class on one contender. `shown` is the example that best shows its status.

    What also fails on the baseline is no finding about the contender.
    """

    checked: CheckedClass
    status: QueryStatus
    why: str = ""
    shown: Pairing | None = None
    pairings: list[Pairing] = field(default_factory=list)

    @property
    def is_finding(self) -> bool:
        fails_only_here = self.status == "error" and self.shown is not None and not self.shown.theirs.code
        return fails_only_here or self.status == "different-result"

    @property
    def error_code(self) -> int:
        return self.shown.ours.code if self.shown and self.status == "error" else 0

    @property
    def reason(self) -> str:
        """For its status."""
        if not (self.shown and self.error_code):
            return self.why
        message = str(self.shown.ours.error)
        return f"error {self.error_code}: {message}" if self.error_code > 0 else message

    @property
    def new_warnings(self) -> dict[int, UserText]:
        pairs = [pairing for pairing in self.pairings if pairing.both_ran]
        known = {code for pairing in pairs for code in pairing.theirs.warnings}
        return {code: text for pairing in pairs for code, text in pairing.ours.warnings.items() if code not in known}

    @property
    def rows_examined(self) -> float | None:
        counts = [pairing.ours.rows_examined for pairing in self.pairings if pairing.ours.rows_examined is not None]
        return sum(counts) / len(counts) if counts else None


def varies(query: str) -> str:
    """Why the answers to a class could not be compared. Each example had a session of its own."""
    if topic(query) != "data" or "@@" in query:
        return "it asks about the server"
    return f"it uses {found[0].rstrip('() ').upper()}" if (found := _VARYING.search(query)) else ""


def unequal_tables(ours: QueryCheck, theirs: QueryCheck) -> set[str]:
    return {name for name in ours.tables.keys() | theirs.tables if ours.tables.get(name) != theirs.tables.get(name)}


def _named(query: str, among: Collection[str]) -> list[str]:
    """Those of these tables, each `database.table`, that the query names."""
    written = {f"{database}.{name}" for database, name in tables(query)} if among else set()
    return sorted(table for table in among if written & {table.lower(), f".{table.lower().rpartition('.')[2]}"})


def _difference(checked: CheckedClass, ours: Answer, theirs: Answer) -> tuple[QueryStatus, str]:
    """Between two answers that are no errors."""
    same_rows = (ours.rows, ours.unordered) == (theirs.rows, theirs.unordered)
    if same_rows and (ours.ordered == theirs.ordered or ours.guarantee != "ordered"):
        return "ok", ""
    if not (ours.repeatable and theirs.repeatable):
        return "not-comparable", "it gives other rows each time"
    if "nothing" in (ours.guarantee, theirs.guarantee) or (ours.guarantee == "count" and ours.rows == theirs.rows):
        return "not-comparable", "its answer depends on an order that it does not ask for"
    if ours.rows != theirs.rows:
        verb = "returns" if checked.kind == "read" else "changes"
        return "different-result", f"it {verb} {count(ours.rows, 'row')} in place of {theirs.rows:,}"
    if ours.guarantee == "ordered" and checked.kind == "read":
        if not (ours.tie_broken and theirs.tie_broken):
            return "not-comparable", "its rows may tie in their order"
        if any(map(operator.eq, ours.tie_broken, theirs.tie_broken)):
            return "ok", ""
    return "different-result", "it returns the same rows in another order" if same_rows else "it returns other values"


def _pair(checked: CheckedClass, ours: Answer, theirs: Answer, doubt: str) -> Pairing:
    """`doubt` says why the two servers may not hold the same rows for it."""
    doubt = doubt or ("" if ours.before == theirs.before else "the statements that lead up to it ended differently")
    varying = varies(checked.query)
    if ours.code:
        excused = not theirs.code and ours.code in DATA_ERRORS and (doubt or varying)
        return Pairing(ours, theirs, "not-comparable", excused) if excused else Pairing(ours, theirs, "error")
    if theirs.code and theirs.code not in DATA_ERRORS:
        return Pairing(ours, theirs, "not-comparable", "the baseline gives an error")
    status, why = _difference(checked, ours, theirs)
    if theirs.code:
        status, why = "different-result", f"it succeeds, where the baseline gives error {theirs.code}"
    if varying and (checked.kind == "read" or status != "ok"):
        return Pairing(ours, theirs, "not-comparable", varying)
    if doubt and status == "different-result":
        return Pairing(ours, theirs, "not-comparable", doubt)
    return Pairing(ours, theirs, status, why)


def _outcome(checked: CheckedClass, pairings: list[Pairing]) -> ClassOutcome:
    if checked.skipped or not pairings:
        return ClassOutcome(checked, "skipped", checked.skipped)
    if all(pairing.theirs.code in _DENIED for pairing in pairings):
        return ClassOutcome(checked, "skipped", "it needs rights beyond the dump's databases")
    # An example that fails on both says nothing, as long as another one runs.
    telling = [pairing for pairing in pairings if not (pairing.ours.code and pairing.theirs.code)]
    failing = sorted(pairings, key=lambda pairing: pairing.ours.code not in _NOT_UNDERSTOOD)
    shown = min(telling or failing, key=lambda pairing: get_args(QueryStatus).index(pairing.status))
    return ClassOutcome(checked, shown.status, shown.why, shown, pairings)


def _drift(classes: list[tuple[CheckedClass, CheckedClass]], known: Collection[str]) -> Iterator[tuple[str, int]]:
    """The tables in which an example may have left other rows on the two servers, and the number of that example."""
    for checked, base in classes:
        for ours, theirs in zip(checked.answers, base.answers, strict=False):
            differed = (bool(ours.code), ours.rows) != (bool(theirs.code), theirs.rows)
            if (ours.lasting or theirs.lasting or checked.kind == "definition") and (differed or varies(checked.query)):
                yield from ((table, ours.number) for table in _named(checked.query, known) or known)


def outcomes(check: QueryCheck, baseline: QueryCheck) -> dict[str, ClassOutcome]:
    """By the id of the class. The baseline's own come from setting it against itself."""
    by_id = {checked.id: checked for checked in baseline.classes}
    classes = [(checked, by_id[checked.id]) for checked in check.classes if checked.id in by_id]
    drift = [] if check is baseline else sorted(_drift(classes, baseline.tables), key=lambda pair: -pair[1])
    since = dict(drift) | dict.fromkeys(unequal_tables(check, baseline), -1)
    found = {}
    for checked, base in classes:
        named, pairings = _named(checked.query, since), []
        for ours, theirs in zip(checked.answers, base.answers, strict=False):
            unlike = next((table for table in named if since[table] < ours.number), None)
            pairings.append(_pair(checked, ours, theirs, f"the rows of {unlike} are not the same" if unlike else ""))
        found[checked.id] = _outcome(checked, pairings)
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
            elif named := _named(outcome.checked.query, unequal):
                reasons.setdefault(name, f"{label} holds other rows in {named[0]}")
    return reasons
