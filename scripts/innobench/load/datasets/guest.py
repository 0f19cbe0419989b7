"""Seeded tables in a database that is someone else's: marked as innobench's, and loaded without LOAD DATA."""

from collections.abc import Iterable

from innobench.load.sql import Connection, query, quote_name
from innobench.util.errors import InputError
from innobench.util.text import first_names, printable

_TABLES = "SELECT table_type, table_name, table_comment FROM information_schema.tables WHERE table_schema = DATABASE()"
_OTHERS = (
    "SELECT routine_type, routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()",
    "SELECT 'trigger', trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()",
    "SELECT 'event', event_name FROM information_schema.events WHERE event_schema = DATABASE()",
)


def mark(table: str) -> str:
    """The comment that a table is created with. It holds the name, so a user's copy or renamed table is theirs."""
    return f"innobench made {table}, and may drop it"


def own_tables(connection: Connection, label: str) -> list[str]:
    """Raises if the database holds anything else."""
    tables = query(connection, _TABLES)
    foreign = [(kind, name) for kind, name, comment in tables if comment != mark(name)]
    foreign += [row for statement in _OTHERS for row in query(connection, statement)]
    if foreign:
        [(database,)] = query(connection, "SELECT DATABASE()")
        names = [printable(f"{kind.lower().removeprefix('base ')} {name}") for kind, name in sorted(foreign)]
        raise InputError(
            f"the database {database} of {label} holds what innobench did not make: {first_names(names, 8)}",
            "innobench leaves it as it is. Name an empty database in the `connect` file.",
        )
    return sorted(name for _, name, _ in tables)


def definitions(connection: Connection, tables: Iterable[str]) -> list[str]:
    return [query(connection, f"SHOW CREATE TABLE {quote_name(table)}")[0][1] for table in tables]


def drop(connection: Connection, tables: Iterable[str]) -> None:
    query(connection, "SET SESSION foreign_key_checks = 0")
    for table in tables:
        query(connection, f"DROP TABLE {quote_name(table)}")


def insert(connection: Connection, table: str, blocks: Iterable[bytes]) -> None:
    """Each block of tab-separated lines becomes one statement."""
    for block in blocks:
        rows = block.decode("ascii").removesuffix("\n").replace("'", "''").replace("\t", "','").replace("\n", "'),('")
        query(connection, f"INSERT INTO {table} VALUES ('{rows}')".replace("'\\N'", "NULL"))
