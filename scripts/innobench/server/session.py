"""The harness's own connection to a server."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
import pymysql

from innobench.load import sql
from innobench.server.telemetry import status
from innobench.util.errors import InputError, RunFault


class Session:
    """`admin` is the login behind `connection`."""

    def __init__(self, name: str, admin: sql.Endpoint, connection: sql.Connection) -> None:
        self.name = name
        self.admin = admin
        self.connection = connection

    def fault(self, cause: str) -> RunFault:
        return RunFault(cause)

    def check_alive(self, grace: float = 0) -> None:
        """Without its process, a server's end shows only in the next request that fails."""

    def stop_process(self) -> None:
        raise InputError(f"{self.name} cannot take turns, since innobench did not start it", "Add --no-interleave.")

    def continue_process(self) -> None:
        """It was never stopped."""

    @contextmanager
    def talking(self) -> Iterator[None]:
        """Turn a lost connection or a failed statement into a fault that says what became of the server."""
        try:
            yield
        except (pymysql.MySQLError, psutil.Error) as error:
            self.check_alive(grace=1)
            raise self.fault(f"the server {self.name} failed a request: {sql.describe(error)}") from None

    def query(self, statement: str, *arguments: object) -> list[tuple[Any, ...]]:
        with self.talking():
            return sql.query(self.connection, statement, *arguments)

    def show(self, what: str) -> dict[str, str]:
        with self.talking():
            return sql.show(self.connection, what)

    def counters(self) -> dict[str, float]:
        with self.talking():
            return status.sample(self.connection, guest=self.admin.guest)

    def close(self) -> None:
        with suppress(pymysql.MySQLError):
            self.connection.close()
