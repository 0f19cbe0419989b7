"""What a statement has stored on the two servers. Where it differs, the candidate gets the current engine's rows."""

import re
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from innobench.jobs.upgrade.check.pair import Pair
from innobench.jobs.upgrade.check.rows import SharedTable, batches
from innobench.jobs.upgrade.check.schema import Table
from innobench.jobs.upgrade.check.session import Step, Wires
from innobench.jobs.upgrade.check.values import Column, Row, canonical, ignoring, unlike
from innobench.jobs.upgrade.check.watch import Changes, Watch
from innobench.jobs.upgrade.check.wire import RefusedError, Wire
from innobench.sqltext.comparable import varies, varying_targets
from innobench.util.text import count, listing

# Reading whole tables for single statements may take this long, and as long again as all else.
_SCAN_SECONDS = 60
# What a function that varies can end up in, where the statement does not show the column.
_VARYING_TYPES = {"SYSDATE()": ("datetime", "time", "text", "integer"), "RAND()": None, "a server variable": None}
_USUAL_VARYING_TYPES = ("text", "binary", "integer")


class Unequal(NamedTuple):
    """Rows of one table that differ. There are no `columns` if the candidate has `more` of them, or fewer."""

    table: Table
    columns: list[Column]
    ours: list[Row]
    theirs: list[Row]
    more: int

    @property
    def is_computed(self) -> bool:
        """Then no repair can make them alike."""
        computed = {column.name for column in self.table.columns if column.is_computed}
        return any(column.label in computed for column in self.columns)

    def __str__(self) -> str:
        if self.columns:
            return f"other values in {listing((column.origin for column in self.columns), 4)}"
        return f"{count(abs(self.more), 'row')} {'more' if self.more > 0 else 'fewer'} in {self.table}"


def _varying_columns(step: Step | None, shared: SharedTable, *, inserts: bool) -> set[int]:
    """The places of those that need not be alike."""
    places = {
        place
        for place, column in enumerate(shared.columns)
        if (inserts and "auto_increment" in column.extra) or (inserts and varies(column.default.lower()))
    }
    if not step or not (why := step.traits.hidden or step.traits.varies):
        return places
    named = None if step.traits.hidden else varying_targets(step.inner or step.text, [c.name for c in shared.columns])
    if named is not None and not step.traits.reach.programs:
        return places | {
            place for place, column in enumerate(shared.columns) if column.name.lower() in named or column.is_computed
        }
    types = _VARYING_TYPES.get(why, _USUAL_VARYING_TYPES)
    return places | {place for place, column in enumerate(shared.result_columns) if not types or column.type in types}


class Writes:
    """`failed` has the tables that could not be repaired, until `settle` has put them right."""

    def __init__(self, pair: Pair, watch: Watch) -> None:
        self._watch = watch
        self._most_bytes = int(pair.candidate.variables["max_allowed_packet"])
        self._began, self._scanning = time.monotonic(), 0.0
        self._repaired: dict[str, set[bytes]] = {}
        self._scanned: set[str] = set()
        self.failed: set[str] = set()
        self.other_ids = self.excused = False

    def reconcile(self, wires: Wires, step: Step, changes: Changes) -> list[Unequal]:
        """Afterwards `other_ids` tells whether AUTO_INCREMENT gave other values, and `excused` whether other
        columns differed for a good reason.
        """
        self.other_ids = self.excused = False
        found: list[Unequal] = []
        whole = set() if changes.is_whole else {*changes.keys, *map(str, step.traits.reach.tables)}
        with wires.plain():
            for name, keys in changes.keys.items():
                if name not in whole:
                    self._repaired.setdefault(name, set()).update(keys)
                    found += self._attempt(name, self._compare(wires, name, keys, step, inserts=changes.inserts))
            for name in sorted(whole & self._watch.shared.keys()):
                found += self._scan(wires, name, step)[:1]
            if changes.deletes and (found or self.excused):
                for name in sorted(self._watch.cascades(changes.keys)):
                    self._scan(wires, name, step)
        return found

    def tables(self, names: Iterable[str], step: Step | None = None) -> list[Unequal]:
        """Compare and repair these whole, while no transaction is open. There is at most one result for each."""
        found: list[Unequal] = []
        with self._watch.admins.plain():
            for name in names:
                self.failed.discard(name)
                found += self._attempt(name, self._whole(self._watch.admins, name, step))[:1]
        return found

    def settle(self) -> None:
        """When a transaction has ended. It may have taken a repair with it, or have left other counters."""
        if not (self._repaired or self._scanned):
            return
        repaired, scanned, self._repaired, self._scanned = self._repaired, self._scanned, {}, set()
        admins = self._watch.admins
        with admins.plain():
            for name in (repaired.keys() | scanned) & self._watch.shared.keys():
                if name in scanned or name in self.failed:
                    self.failed.discard(name)
                    self._scan(admins, name, None)
                else:
                    self._attempt(name, self._compare(admins, name, repaired[name], None, inserts=False))
                self._align_counter(self._watch.shared[name])
        self._scanned.clear()

    def _attempt(self, name: str, work: Iterator[Unequal]) -> list[Unequal]:
        found: list[Unequal] = []
        try:
            for unequal in work:
                found += [] if found else [unequal]
        except RefusedError:
            self.failed.add(name)
        return found

    def _scan(self, wires: Wires, name: str, step: Step | None) -> list[Unequal]:
        began = time.monotonic()
        self._scanned.add(name)
        if 2 * self._scanning > _SCAN_SECONDS + began - self._began:
            self.failed.add(name)
            return []
        found = self._attempt(name, self._whole(wires, name, step))
        self._scanning += time.monotonic() - began
        return found

    def _whole(self, wires: Wires, name: str, step: Step | None) -> Iterator[Unequal]:
        shared = self._watch.shared[name]
        tally = Tally(shared, _varying_columns(step, shared, inserts=step is not None))
        for keys in batches(shared.unlike_keys(wires)):
            ours, theirs = shared.rows(wires, keys)
            tally.add(ours, theirs)
            try:
                if wires is self._watch.admins:
                    self._watch.guard(shared.table)
                self._repair(wires, shared, keys, ours, theirs)
            except RefusedError:
                self.failed.add(name)
        if found := tally.result():
            yield found
        else:
            self.excused |= tally.differed

    def _compare(
        self, wires: Wires, name: str, keys: Collection[bytes], step: Step | None, *, inserts: bool
    ) -> Iterator[Unequal]:
        shared = self._watch.shared[name]
        ours, theirs = shared.rows(wires, keys)
        if unlike(ours, theirs, shared.result_columns):
            varying = _varying_columns(step, shared, inserts=inserts)
            tally = Tally(shared, varying)
            tally.add(ours, theirs)
            for place in varying:
                if sorted(row[place] or b"" for row in ours) != sorted(row[place] or b"" for row in theirs):
                    is_id = "auto_increment" in shared.columns[place].extra
                    self.other_ids, self.excused = self.other_ids or is_id, self.excused or not is_id
            if found := tally.result():
                yield found
        self._repair(wires, shared, keys, ours, theirs)

    def _repair(
        self, wires: Wires, shared: SharedTable, keys: Collection[bytes], ours: list[Row], theirs: list[Row]
    ) -> None:
        """JSON stays as each engine would hold it, and a computed column cannot be set."""
        exact = [
            column._replace(type="binary") if column.type in ("float", "double") else column
            for column in shared.result_columns
        ]
        if unlike(ours, theirs, ignoring(exact, [p for p, column in enumerate(shared.columns) if column.is_computed])):
            shared.replace(wires, keys, ours, self._most_bytes)

    def _align_counter(self, shared: SharedTable) -> None:
        if not any("auto_increment" in column.extra for column in shared.columns):
            return
        with suppress(RefusedError):
            ours, theirs = (_counter(wire, shared.table) for wire in self._watch.admins)
            if ours != theirs:
                self._watch.admins.candidate.rows(f"ALTER TABLE {shared.table.quoted} AUTO_INCREMENT = {ours}")


def _counter(wire: Wire, table: Table) -> int:
    """information_schema may answer from a cache."""
    [(_, definition)] = wire.texts(f"SHOW CREATE TABLE {table.quoted}")
    return int(found[1]) if (found := re.search(r"^\) .*?AUTO_INCREMENT=(\d+)", definition, re.MULTILINE)) else 1


class Tally:
    """The rows of a table that only one server has. Partners may come in different batches, as when their keys vary."""

    _MOST_WAITING = 20_000

    def __init__(self, shared: SharedTable, varying: Collection[int]) -> None:
        self._shared = shared
        self._columns = ignoring(shared.result_columns, varying)
        self._rows: tuple[list[Row], list[Row]] = [], []
        self._sums, self._more = [0, 0], 0
        self._overflowed = self.differed = False

    def add(self, ours: list[Row], theirs: list[Row]) -> None:
        self._more += len(theirs) - len(ours)
        self.differed |= bool(unlike(ours, theirs, self._shared.result_columns))
        if not (found := unlike(ours, theirs, self._columns)):
            return
        for side, rows in enumerate((found.ours, found.theirs)):
            self._sums[side] += sum(hash(repr(canonical(row, self._columns))) for row in rows)
            self._overflowed |= len(self._rows[side]) > self._MOST_WAITING
            self._rows[side].extend(() if self._overflowed else rows)

    def result(self) -> Unequal | None:
        if self._sums[0] == self._sums[1] or not (found := unlike(*self._rows, self._columns)):
            return None
        columns = [] if self._more else [self._shared.result_columns[place] for place in found.columns]
        return Unequal(self._shared.table, columns, found.ours, found.theirs, self._more)
