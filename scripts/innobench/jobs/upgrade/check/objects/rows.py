"""Statements that write one row of a table, and that are the same for both servers."""

from innobench.jobs.upgrade.check.objects.types import kind_of, made_up, written
from innobench.jobs.upgrade.check.schema import Table, TableColumn, literal
from innobench.jobs.upgrade.check.wire import Wire
from innobench.load.sql import quote_name

_UNIQUE_KEYS = """
SELECT index_name, column_name FROM information_schema.statistics
WHERE table_schema = %s AND table_name = %s AND non_unique = 0 ORDER BY seq_in_index"""
_COLUMN_TYPES = (
    "SELECT column_name, column_type FROM information_schema.columns WHERE table_schema = %s AND table_name = %s"
)
_NOT_EXACT = ("double", "json", "geometry")


def first_row(wire: Wire, table: Table, columns: list[TableColumn]) -> dict[str, bytes]:
    """Each value as SQL. It is empty if the table is."""
    key = ", ".join(quote_name(column.name) for column in table.columns if column.key == "PRI")
    wanted = ", ".join(quote_name(column.name) for column in columns)
    reply = wire.run(f"SELECT {wanted} FROM {table.quoted} {key and f'ORDER BY {key}'} LIMIT 1")
    return {
        column.name: written(value, sent.type)
        for result in reply.results
        for row in result.rows
        for column, sent, value in zip(columns, result.columns, row, strict=True)
    }


def has_computed_default(column: TableColumn) -> bool:
    """MySQL marks one. MariaDB puts quotes around a default that is only a text."""
    is_call = "(" in column.default and not column.default.startswith("'") and column.default.endswith(")")
    is_computed = "DEFAULT_GENERATED" in column.extra or is_call
    return is_computed and not column.default.lower().startswith("current_timestamp")


class Writes:
    """`wire` is the administrator's on the current engine."""

    def __init__(self, wire: Wire, table: Table) -> None:
        self._wire, self._table = wire, table
        self._columns = [column for column in table.columns if not column.is_computed]
        self._row = first_row(wire, table, self._columns)
        # The row was read in UTC. A made-up row has no parent, and a stored one may have children.
        self._start = [b"SET time_zone = '+00:00', foreign_key_checks = 0"]

    def _facts(self, query: str) -> list[tuple[str, ...]]:
        return self._wire.texts(query % (literal(self._table.database), literal(self._table.name)))

    def _new_row(self) -> dict[str, bytes]:
        """A copy of the first row that repeats no key, or a made-up one."""
        types = {row[0]: row[1] for row in self._facts(_COLUMN_TYPES)}
        if not self._row:
            is_json = {column.name for column in self._columns if column.type == "longtext"}
            return {
                column.name: made_up("json" if column.name in is_json else types[column.name])
                for column in self._columns
            }
        row, keys = dict(self._row), dict[str, list[str]]()
        for key, name in self._facts(_UNIQUE_KEYS):
            keys.setdefault(key, []).append(name)
        for names in keys.values():
            stored = [name for name in names if name in row]
            if stored and all(row[name] == self._row[name] for name in stored):
                name = min(stored, key=lambda name: kind_of(types[name]) != "integer")
                row[name] = self._unused(name, types[name])
        return row

    def _unused(self, name: str, declared: str) -> bytes:
        if kind_of(declared) != "integer":
            return made_up(declared, 2)
        [(highest,)] = self._wire.texts(f"SELECT MAX({quote_name(name)}) FROM {self._table.quoted}")
        return b"%d" % (int(highest or 0) + 1)

    def insert(self, *, with_defaults: bool = False) -> list[bytes]:
        left_out = {column.name for column in self._columns if with_defaults and has_computed_default(column)}
        row = {name: value for name, value in self._new_row().items() if name not in left_out}
        into = f"INSERT INTO {self._table.quoted} ({', '.join(map(quote_name, row))})"
        return [*self._start, b"%b VALUES (%b)" % (into.encode(), b", ".join(row.values()))]

    def _on_one_row(self, statement: str) -> list[bytes]:
        if not self._row:
            return [*self.insert(), statement.encode()]
        key = [column for column in self._columns if column.key == "PRI"]
        exact = key or [column for column in self._columns if kind_of(column.type) not in _NOT_EXACT]
        tests = [b"%b <=> %b" % (quote_name(column.name).encode(), self._row[column.name]) for column in exact]
        return [*self._start, b"%b WHERE %b" % (statement.encode(), b" AND ".join(tests) or b"TRUE")]

    def update(self) -> list[bytes]:
        name = quote_name((self._columns or self._table.columns)[-1].name)
        return self._on_one_row(f"UPDATE {self._table.quoted} SET {name} = {name}")

    def delete(self) -> list[bytes]:
        return self._on_one_row(f"DELETE FROM {self._table.quoted}")
