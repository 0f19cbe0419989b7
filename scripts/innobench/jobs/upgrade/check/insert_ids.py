"""The AUTO_INCREMENT values that a log's inserts got, which the log itself seldom has.

Later statements name those values. In a check or a replay the inserts come in another order, and would get others.
"""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any

import pymysql

from innobench.load import sql
from innobench.load.datasets.sessions import refusal_of
from innobench.load.logs.units import Logged

_SORTED_WITHIN = 1000


def is_insert(query: str) -> bool:
    return query.startswith(("insert ", "replace "))


def _bears_on_ids(logged: Logged) -> bool:
    """An insert may be refused under another sql_mode or character set than its own."""
    query = logged.of.query.literal
    sets_up = logged.of.kind == "session" and ("sql_mode" in query or query.startswith("set names "))
    return sets_up or is_insert(query) or query.startswith("call ") or logged.changes_schema


def _as_they_began(statements: Iterable[Logged]) -> Iterator[Logged]:
    """A slow log has them as they ended, but a value is drawn at the start."""
    waiting: list[tuple[float, int, Logged]] = []
    for statement in statements:
        heapq.heappush(waiting, (statement.entry.began or 0, statement.number, statement))
        if len(waiting) > _SORTED_WITHIN:
            yield heapq.heappop(waiting)[2]
    yield from (statement for *_, statement in sorted(waiting))


def draw(endpoint: sql.Endpoint, statements: Iterable[Logged]) -> dict[int, int]:
    """Run the inserts one after the other, on a copy of the data. Returns each first value by statement number."""
    ids: dict[int, int] = {}
    database = endpoint.database
    cursor: Any  # PyMySQL takes a statement as bytes, which its stubs do not say.
    with endpoint.connect(timeout=None) as connection, connection.cursor() as cursor:
        cursor.execute("SET autocommit = 0, foreign_key_checks = 0")
        for done, statement in enumerate(_as_they_began(filter(_bears_on_ids, statements)), 1):
            if statement.database != database:
                connection.select_db(database := statement.database)
            try:
                cursor.execute(statement.entry.text)
                while cursor.nextset():
                    pass
            except pymysql.MySQLError as error:
                refusal_of(error)
                continue
            # The server also reports a value that the statement gave itself. LAST_INSERT_ID() does not.
            if is_insert(statement.of.query.literal) and (reported := cursor.lastrowid):
                [(latest,)] = sql.query(connection, "SELECT LAST_INSERT_ID()")
                if reported == latest:
                    ids[statement.number] = latest
            if done % _SORTED_WITHIN == 0:
                connection.commit()
    return ids
