"""What a query log holds."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

from innobench.privacy.text import UserText
from innobench.sqltext.kinds import StatementKind


class Entry(NamedTuple):
    """One statement, as the client sent it. What the log does not tell is None, or empty.

    `connection` counts from 0 in order of appearance, so an id that a restarted server gives again has a new number.
    `database` is the connection's when the statement began, and `began` is in epoch seconds. A sample stands
    for a query that ran at some other time, so it is checked but not replayed.
    """

    connection: int
    database: str
    text: bytes
    began: float | None = None
    seconds: float | None = None
    insert_id: int | None = None
    rows_examined: int | None = None
    is_sample: bool = False


@dataclass
class QueryClass:
    """The statements that differ only in their values. `id` is a digest of their fingerprint.

    `query` is the fingerprint, which may still name accounts. Classes can differ in it though they print alike.
    `skipped` says why they reach beyond the data, if they do. `seconds` is their time in all.
    """

    id: str
    query: UserText
    kind: StatementKind
    example: UserText
    skipped: str = ""
    calls: int = 0
    seconds: float | None = None

    @property
    def changes(self) -> bool:
        return self.kind in ("write", "definition")


@dataclass
class LogSummary:
    """`classes` are by fingerprint, the longest in all first, and `databases` has the statements in each.

    `most_open` is the most connections between their first and last statement at one time, and `most_busy` the most
    that were in a statement. `notes` are sentences on what the log lacks. `unlisted` counts the statements whose
    class is not in `classes`, because the log has more classes than memory allows, or their text cannot be read.
    `last_statements` has the number of each connection's last statement. `versions` are those of the servers that
    wrote the log, as its banners give them: `8.0.33` or `10.11.18-MariaDB-log`.
    """

    classes: dict[str, QueryClass] = field(default_factory=dict)
    databases: dict[str, int] = field(default_factory=dict)
    connections: int = 0
    most_open: int = 0
    most_busy: int | None = None
    notes: list[str] = field(default_factory=list)
    unlisted: int = 0
    versions: list[str] = field(default_factory=list)
    last_statements: "array[int]" = field(default_factory=lambda: array("Q"))
