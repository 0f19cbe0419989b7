"""Talking to a server."""

from typing import Any, TypeAlias

import pymysql
from pydantic import Field

from innobench.engine import Record

Connection: TypeAlias = "pymysql.connections.Connection[pymysql.cursors.Cursor]"

# For the environment of every client program. One that loses its address then finds no server, and not the host's own.
NO_DEFAULT_SERVER = {"MYSQL_UNIX_PORT": "/dev/null/no-default-socket"}

_YEAR = 365 * 24 * 3600
_LOST = (1053, 1927, 2006, 2013)


class Endpoint(Record):
    """How to log in: over `socket` if it is set, else over TCP."""

    host: str = "127.0.0.1"
    port: int = 0
    socket: str | None = None
    user: str
    password: str = Field(repr=False)
    database: str | None = None

    @property
    def address(self) -> dict[str, str]:
        """The options that lead a client here. Without them, or with `localhost`, it would try its default socket."""
        if self.socket:
            return {"socket": self.socket}
        if not self.port:
            raise ValueError("this server has no port, and 0 would mean the default one")
        return {"host": "127.0.0.1" if self.host.lower() == "localhost" else self.host, "port": str(self.port)}

    @property
    def client_options(self) -> list[str]:
        """For the command line of the mysql client, which wins over any option file and the environment."""
        way = {"protocol": "socket", "host": "localhost"} if self.socket else {"protocol": "tcp"}
        return [f"--{name}={value}" for name, value in {**way, **self.address, "user": self.user}.items()]

    def connect(self, *, timeout: float | None = 60, local_infile: bool = False) -> Connection:
        """Never with TLS, so that the server's TLS counters tell only of sysbench."""
        address = self.address
        return pymysql.connect(
            host=address.get("host", self.host),
            port=self.port,
            unix_socket=address.get("socket"),
            user=self.user,
            password=self.password,
            database=self.database,
            charset="utf8mb4",
            autocommit=True,
            local_infile=local_infile,
            connect_timeout=60,
            read_timeout=timeout,
            write_timeout=timeout,
            ssl_disabled=True,
            # The harness's connections idle through whole cells, and a production my.cnf would drop them.
            init_command=f"SET SESSION wait_timeout = {_YEAR}",
        )


def query(connection: Connection, statement: str, *arguments: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, arguments or None)
        return list(cursor.fetchall())


def show(connection: Connection, what: str) -> dict[str, str]:
    """`SHOW GLOBAL VARIABLES` or `SHOW GLOBAL STATUS` by lower-case name; `what` may end in a WHERE clause."""
    return {str(name).lower(): _text(value) for name, value in query(connection, f"SHOW GLOBAL {what}")}


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def is_lost(error: pymysql.MySQLError) -> bool:
    """Whether the connection is gone, as opposed to a statement being refused."""
    return isinstance(error, pymysql.InterfaceError) or error.args[0] in _LOST


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
