"""Whether the replica holds the source's rows, in the tables of which that can be expected."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from innobench.jobs.upgrade.check.outcome import first_rows
from innobench.jobs.upgrade.check.rows import SharedTable
from innobench.jobs.upgrade.check.schema import Schema, named, tables_in
from innobench.jobs.upgrade.check.session import Step
from innobench.jobs.upgrade.check.unequal import Unequal
from innobench.jobs.upgrade.check.watch import Watch
from innobench.jobs.upgrade.check.wire import RefusedError
from innobench.jobs.upgrade.findings.causes import Cause
from innobench.jobs.upgrade.findings.model import Finding
from innobench.jobs.upgrade.replicate import causes
from innobench.jobs.upgrade.replicate.rows import History, history_of, unequal_in
from innobench.jobs.upgrade.replicate.way import Tally, Way, Write

AT_THE_START = "they differed before replication began"
AFTER_A_STOP = "the replica has missed a write"
_UNREADABLE = "they could not be read"
_FILLS_ONE_TABLE = re.compile(r"(?:insert|replace|create) ")
_MOST_NAMED = 5


def targets(step: Step) -> set[str]:
    """What it may change, as `database.name` in lower case. That includes temporary tables."""
    traits = step.traits
    if _FILLS_ONE_TABLE.match(traits.query) and not traits.reach.programs:
        return set(named(traits.query, step.database)[:1])
    return set(traits.names)


class Tables:
    """All names are in lower case.

    unlike     the tables whose rows need not be alike, each with the reason
    undefined  the objects that the replica lacks, or has in another form
    unsafe     a write of each class that the source has called unsafe for its format
    """

    def __init__(self, way: Way, watch: Watch, tally: Tally) -> None:
        self._way, self._watch, self._tally = way, watch, tally
        self._sends_rows = tally.binlog_format == "ROW"
        self._writers: dict[str, dict[str, Write]] = {}
        self._seen: set[tuple[str, frozenset[str]]] = set()
        self.unlike: dict[str, str] = {}
        self.undefined: set[str] = set()
        self.unsafe: dict[str, Write] = {}
        self._blamed: set[str] = set()
        self._temporary: set[str] = set()
        self._other_history: dict[str, str] = {}
        self._only_on_replica: list[str] = []

    def _unequal(self, shared: SharedTable) -> Unequal | None:
        """In its rows, or else in its history."""
        name, admins = str(shared.table).lower(), self._watch.admins
        try:
            found = unequal_in(shared, admins)
        except RefusedError:
            self.unlike[name] = _UNREADABLE
            return None
        if found or not shared.table.is_versioned or name in self._other_history:
            return found
        try:
            return unequal_in(history_of(shared), admins)
        except RefusedError:
            self._other_history[name] = _UNREADABLE
            return None

    def begin(self, absent: Collection[str], replica: Schema) -> None:
        """The check has reported what differs now. `absent` are the objects that the candidate lacks."""
        held = {str(table).lower() for table in self._watch.schema.tables}
        self._only_on_replica = [name for name in map(str, replica.tables) if name.lower() not in held]
        self.undefined = held - {name.lower() for name in self._watch.shared}
        self.undefined |= set() if self._sends_rows else set(absent)
        self.unlike = dict.fromkeys(self.undefined, AT_THE_START)
        for name, shared in self._watch.shared.items():
            if unequal := self._unequal(shared):
                unlike = self._other_history if isinstance(unequal.table, History) else self.unlike
                unlike[name.lower()] = AT_THE_START

    def _spoil(self, names: Iterable[str], why: str) -> None:
        if fresh := set(names) - self.unlike.keys():
            parents = [name for name in self._watch.shared if name.lower() in fresh]
            self.unlike |= dict.fromkeys({*fresh, *map(str.lower, self._watch.cascades(parents))}, why) | self.unlike

    def missed(self, write: Write) -> None:
        step = write.step
        self._spoil(self._targets(step), AFTER_A_STOP)
        if step.traits.kind == "definition" and not step.traits.keeps_definitions:
            self.undefined |= targets(step)

    def lose_temporary(self) -> None:
        """The replica has dropped its temporary tables."""
        self.undefined |= self._temporary

    def _targets(self, step: Step) -> set[str]:
        everything = {name.lower() for name in self._watch.shared} if step.traits.builds_sql else set()
        return targets(step) | everything

    def applied(self, write: Write) -> None:
        """A statement that the replica runs itself carries a difference from the tables that it reads."""
        step = write.step
        if step.traits.kind == "definition" and not step.traits.changes_schema:
            self._temporary |= targets(step)
        is_run_again = not self._sends_rows or step.traits.kind == "definition"
        if is_run_again and (why := next(filter(None, map(self.unlike.get, step.traits.names)), "")):
            self._spoil(self._targets(step), why)
        if write.changes_rows and (key := (write.query_id, step.traits.names)) not in self._seen:
            self._seen.add(key)
            for name in self._targets(step):
                self._writers.setdefault(name, {}).setdefault(write.query_id, write)

    @property
    def hides_writes(self) -> bool:
        """Whether writes were applied to a table that a stop has kept from being compared."""
        return any(self.unlike.get(name) == AFTER_A_STOP for name in self._writers)

    def compare(self, only: Collection[str] | None = None) -> None:
        """The replica must have caught up."""
        chosen = {name.lower(): shared for name, shared in self._watch.shared.items()}
        chosen = {name: chosen[name] for name in chosen if name not in self.unlike and (only is None or name in only)}
        found = {name: unequal for name, shared in chosen.items() if (unequal := self._unequal(shared))}
        compared = chosen.keys() - self.unlike.keys()
        self._tally.compared += len(compared) if only is None else 0
        self._tally.compared_written += len(compared & self._writers.keys())
        first = {name: self._finding(name, unequal) for name, unequal in found.items() if self._suspects(name)}
        for name, unequal in found.items():
            read = (other for write in self._writers.get(name, {}).values() for other in write.step.traits.names)
            earlier = first.get(name) or next(filter(None, map(first.get, read)), None)
            finding = earlier or self._finding(name, unequal)
            self._tally.ledger.add(finding.changed(subjects=[*finding.subjects, f"table {unequal.table}"]))

    def finish(self) -> None:
        self.compare()
        tally, shared = self._tally, self._watch.shared
        for table in self._watch.schema.tables:
            if why := self.unlike.get(str(table).lower()):
                tally.uncompared[str(table)] = why
            elif str(table) not in shared:
                cause = Cause("", "Look at the statement that makes it, and at lower_case_table_names on both servers.")
                tally.ledger.add(self._way.finding("object", cause, [f"table {table}"], "the replica lacks this table"))
            elif why := self._other_history.get(str(table).lower()):
                tally.uncompared[f"the history of {table}"] = why
        tally.uncompared |= {name: AT_THE_START for name in self._only_on_replica if name not in shared}
        for name, both in shared.items():
            writes = self._writers.get(name.lower(), {}).values()
            seeks_rows = any(re.search(r"\b(?:update|delete)\b", write.step.traits.code) for write in writes)
            if self._sends_rows and seeks_rows and not any(column.key == "PRI" for column in both.columns):
                said = "the log changes rows of a table that has no primary key"
                tally.ledger.add(self._way.finding("object", causes.NO_KEY, [f"table {name}"], said, blocks=False))
        for write in (write for query_id, write in self.unsafe.items() if query_id not in self._blamed):
            said = "the source warns that a replica may get other rows from this statement (warning 1592)"
            tally.ledger.add(self._way.finding("statement", causes.UNSAFE, [write.step.subject], said, blocks=False))

    def _suspects(self, name: str) -> list[Write]:
        """The table's writers that are known not to give the same rows twice."""
        writes = () if self._sends_rows else self._writers.get(name, {}).values()
        return [write for write in writes if write.query_id in self.unsafe] or [
            write for write in writes if self._tally.binlog_format == "STATEMENT" and write.step.traits.varies
        ]

    def _finding(self, name: str, unequal: Unequal) -> Finding:
        table, suspects = unequal.table, self._suspects(name)
        writes = suspects or list(self._writers.get(name, {}).values())
        theirs = tables_in(self._watch.admins.candidate, table.database, table.name)[0]
        cause = causes.of_columns(table, theirs, [column.label for column in unequal.columns])
        if not self._sends_rows and (suspects or cause == causes.OTHER_ROWS):
            cause = Cause("", causes.USE_ROWS)
        self._blamed |= {write.query_id for write in suspects}
        where = ", counting the table's history" if isinstance(table, History) else ""
        said = f"the replica gives no error, but ends with {unequal}{where}"
        subjects = [f"table {table}", *(write.step.subject for write in writes[:_MOST_NAMED])]
        examples: dict[str, Any] = {**first_rows(unequal.ours, unequal.theirs)}
        examples |= {"example": writes[0].step.example} if writes else {}
        return self._way.finding("data", cause, subjects, said, **examples)
