"""How each server goes about a statement, and how many rows it examines for that."""

import re

from innobench.jobs.upgrade.check.session import Session, Step, Wires
from innobench.jobs.upgrade.check.wire import Reply
from innobench.privacy.text import UserText
from innobench.util.record import Record

_HAS_PLAN = re.compile(r"(?:select|with|update|delete|\(|(?:insert|replace)\b.*\bselect)\b")
_COUNTERS = b"SHOW SESSION STATUS LIKE 'Handler_read%'"
_COUNTED = {f"Handler_read_{way}".encode() for way in ("first", "key", "last", "next", "prev", "rnd", "rnd_next")}
_ONE_ROW = {"system", "const", "eq_ref"}
_WORSE_FACTOR, _WORSE_ROWS = 2, 100


class PlanStep(Record):
    """One row of EXPLAIN."""

    table: str = ""
    access: str = ""
    key: str = ""
    rows: str = ""
    extra: str = ""


class Plan(Record):
    steps: list[PlanStep] | None = None
    rows_examined: int = 0

    @property
    def scans(self) -> list[tuple[str, str, bool]]:
        """What decides the order in which it meets rows. A table of which it reads one row has no say."""
        steps = (step for step in self.steps or () if step.table and not step.table.startswith("<"))
        scanned = (step for step in steps if step.access and step.access not in _ONE_ROW)
        # A scan of the whole table is one of its primary key.
        return [(step.table, step.key.partition("|")[0] or "PRIMARY", "join buffer" in step.extra) for step in scanned]

    @property
    def outline(self) -> object:
        """The order of tables, how each is read, and whether rows are sorted. The rest differs by family."""
        steps = [step for step in self.steps or () if step.table and not step.table.startswith("<")]
        ways = ["one row" if step.access in _ONE_ROW else step.access.partition("|")[0] for step in steps]
        indexes = [(step.table, step.key.partition("|")[0]) for step in steps]
        return ways, indexes, any("Using filesort" in step.extra for step in self.steps or ())


class PlanPair(Record):
    """Of one statement: `before` on the current engine, and `after` on the candidate."""

    example: UserText
    before: Plan
    after: Plan

    @property
    def differs(self) -> bool:
        return None not in (self.before.steps, self.after.steps) and self.before.outline != self.after.outline

    @property
    def is_worse(self) -> bool:
        return self.differs and self.after.rows_examined > _WORSE_FACTOR * self.before.rows_examined + _WORSE_ROWS

    @property
    def worsening(self) -> str:
        return f"It examines {self.after.rows_examined:,} rows in place of {self.before.rows_examined:,}."

    @property
    def weight(self) -> tuple[bool, bool, int]:
        """Of a query's plans, the heaviest is shown."""
        return self.is_worse, self.differs, self.after.rows_examined


def _steps(reply: Reply) -> list[PlanStep] | None:
    if not reply.results or reply.code:
        return None
    names = [{"type": "access"}.get(column.label, column.label.lower()) for column in reply.results[0].columns]
    rows = ([(value or b"").decode(errors="replace") for value in row] for row in reply.results[0].rows)
    steps = (dict(zip(names, row, strict=True)) for row in rows)
    # Only MySQL lists the table that gets the rows.
    return [PlanStep.model_validate(step) for step in steps if step.get("select_type") not in ("INSERT", "REPLACE")]


def explained(session: Session, step: Step) -> list[list[PlanStep] | None]:
    """On each server. EXPLAIN may run a part of the statement, and so also a stored function that writes."""
    if not _HAS_PLAN.match(step.traits.query) or step.traits.calls_a_writer:
        return [None, None]
    explaining = step._replace(text=b"EXPLAIN FORMAT=TRADITIONAL " + step.text, insert_id=None)
    return list(map(_steps, session.run(explaining, explaining.setting)))


def _rows_read(wires: Wires) -> list[int]:
    results = (reply.results[0].rows if reply.results else [] for reply in wires.run(_COUNTERS))
    return [sum(int(value or 0) for name, value in rows if name in _COUNTED) for rows in results]


class PlanProbe:
    """Make it just before the statement runs, and `finish` it just after."""

    def __init__(self, session: Session, step: Step) -> None:
        self._wires, self._example = (wires := session.wires), step.example
        self._explained = explained(session, step)
        # Asking for the counters reads rows too.
        first, second = _rows_read(wires), _rows_read(wires)
        self._unread = [2 * later - earlier for earlier, later in zip(first, second, strict=True)]

    def finish(self) -> PlanPair:
        sides = zip(self._explained, self._unread, _rows_read(self._wires), strict=True)
        before, after = (Plan(steps=plan, rows_examined=max(read - unread, 0)) for plan, unread, read in sides)
        return PlanPair(example=self._example, before=before, after=after)
