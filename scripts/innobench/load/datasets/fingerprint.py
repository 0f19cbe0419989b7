"""Fingerprints: each table's row count and sum of row checksums, which no engine's row order or layout changes."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from innobench.load.sql import Connection, query, quote_name


class Tally(NamedTuple):
    rows: int
    checksum: int


def tally(connection: Connection, table: str, expressions: Iterable[str]) -> Tally:
    """A row's checksum is the CRC-32 of its values joined by tabs, which is the line that LOAD DATA read."""
    row = f"CONCAT_WS(CHAR(9), {', '.join(expressions)})"
    [(rows, checksum)] = query(connection, f"SELECT COUNT(*), SUM(CRC32({row})) FROM {quote_name(table)}")
    return Tally(rows, int(checksum or 0))


def or_null(expression: str) -> str:
    """CONCAT_WS skips NULL, so spell it as LOAD DATA does."""
    return f"IFNULL({expression}, CHAR(92, 78))"


def digest(tallies: Mapping[str, Tally]) -> str:
    lines = "".join(f"{table} {rows} {checksum}\n" for table, (rows, checksum) in sorted(tallies.items()))
    return hashlib.sha256(lines.encode()).hexdigest()[:32]
