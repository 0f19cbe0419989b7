"""What the runner asks of a dataset."""

from abc import ABC, abstractmethod
from functools import partial

import pymysql
from pydantic import JsonValue

from innobench.sql import Connection, Endpoint, query, quote_name
from innobench.workloads.datasets.sessions import in_parallel

_READERS = 4

_INDEXES = """
SELECT DISTINCT table_name, index_name, column_name FROM information_schema.statistics
WHERE table_schema = DATABASE() AND index_type = 'BTREE' AND seq_in_index = 1 AND column_name IS NOT NULL
ORDER BY 1, 2
"""
_NO_SUCH_KEY = 1176


class Dataset(ABC):
    @property
    @abstractmethod
    def key(self) -> dict[str, JsonValue]:
        """All that decides the rows. It holds no path, so equal datasets share a snapshot."""

    @property
    @abstractmethod
    def estimated_bytes(self) -> int:
        """Size in InnoDB with its indexes. Tiers are shares of this, so they are equal on every engine."""

    @property
    @abstractmethod
    def table_count(self) -> int: ...

    @property
    @abstractmethod
    def load_seconds(self) -> float:
        """A rough time for `load`, for the plan."""

    @abstractmethod
    def load(self, endpoint: Endpoint, threads: int) -> str:
        """Fill the endpoint's empty database, and return the fingerprint of what the server then holds."""

    @abstractmethod
    def fingerprint(self, endpoint: Endpoint) -> str:
        """A digest that the server computes from every stored row."""

    def scan(self, endpoint: Endpoint) -> None:
        """Read every index, so that a buffer pool that can hold the data does hold it."""
        with endpoint.connect() as connection:
            indexes = query(connection, _INDEXES)
        in_parallel(endpoint, _READERS, "reading the indexes", [partial(_read_index, *index) for index in indexes])


def _read_index(table: str, index: str, column: str, connection: Connection) -> None:
    """A bare COUNT(*) would not do: MySQL 8 answers it from an index of its own choice, and evicts what it read."""
    source = f"{quote_name(table)} FORCE INDEX ({quote_name(index)})"
    try:
        query(connection, f"SELECT SUM(LENGTH({quote_name(column)})) FROM {source}")
    except pymysql.MySQLError as error:
        if error.args[0] != _NO_SUCH_KEY:  # an invisible index, which no query reads either
            raise
