"""The rows of a table that differ between the two servers."""

from collections.abc import Collection
from typing import NamedTuple

from innobench.jobs.upgrade.check.chance import only_fresh_uuids_differ
from innobench.jobs.upgrade.check.rows import SharedTable
from innobench.jobs.upgrade.check.schema import Table
from innobench.jobs.upgrade.check.values import Column, Row, canonical, ignoring, unlike
from innobench.util.text import count, listing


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


class Surplus:
    """The rows of a table that only one server has. Partners may come in different batches, as when their keys vary."""

    _MOST_WAITING = 20_000

    def __init__(self, shared: SharedTable, varying: Collection[int]) -> None:
        self._shared = shared
        self._columns = ignoring(shared.result_columns, varying)
        self._rows: tuple[list[Row], list[Row]] = [], []
        self._sums, self._more = [0, 0], 0
        self._overflowed = False

    def add(self, ours: list[Row], theirs: list[Row]) -> None:
        self._more += len(theirs) - len(ours)
        if not (found := unlike(ours, theirs, self._columns)):
            return
        for side, rows in enumerate((found.ours, found.theirs)):
            self._sums[side] += sum(hash(repr(canonical(row, self._columns))) for row in rows)
            self._overflowed |= len(self._rows[side]) > self._MOST_WAITING
            self._rows[side].extend(() if self._overflowed else rows)

    def result(self) -> Unequal | None:
        if self._sums[0] == self._sums[1] or not (found := unlike(*self._rows, self._columns)):
            return None
        if not self._overflowed and only_fresh_uuids_differ(found.ours, found.theirs, self._columns):
            return None
        columns = [] if self._more else [self._shared.result_columns[place] for place in found.columns]
        return Unequal(self._shared.table, columns, found.ours, found.theirs, self._more)
