"""Talking to a server."""

import socket
import ssl
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pymysql
from pydantic import Field
from pymysql.constants import CLIENT

from innobench.privacy.accounts import without_accounts
from innobench.util.record import Record

Connection: TypeAlias = "pymysql.connections.Connection[pymysql.cursors.Cursor]"


_YEAR = 365 * 24 * 3600
_LOST = (1053, 1927, 2006, 2013)
_TLS_FAILED = 2026
NO_TLS = "the server offers no TLS"
# A production server's modes and time limits would change how the seeded rows are stored and read back.
_AS_GUEST = (
    ", sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'"
    " /*!50708 , max_execution_time = 0 */ /*M!100101 , max_statement_time = 0 */"
)

TlsMode = Literal["preferred", "required", "verify_ca", "verify_identity"]


class ClientTls(Record):
    """The mysql client's ssl-mode, ssl-ca, ssl-cert and ssl-key. Without `ca`, the system's authorities verify."""

    mode: TlsMode
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    @property
    def verifies(self) -> bool:
        return self.mode.startswith("verify")

    def context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = self.mode == "verify_identity"
        if not self.verifies:
            context.verify_mode = ssl.CERT_NONE
        elif self.ca:
            context.load_verify_locations(self.ca)
        else:
            context.load_default_certs()
        if self.cert:
            context.load_cert_chain(self.cert, self.key, password="")
        return context


class Endpoint(Record):
    """How to log in: over `socket` if it is set, else over TCP. A `guest` is on a server that already runs."""

    host: str = "127.0.0.1"
    port: int = 0
    socket: str | None = None
    user: str
    password: str = Field(repr=False)
    database: str | None = None
    tls: ClientTls | None = None
    guest: bool = False

    @property
    def place(self) -> str:
        return self.socket or (f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}")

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

    def connect(self, *, timeout: float | None = 60, local_infile: bool = False, plain: bool = False) -> Connection:
        """innobench's own servers have no `tls` here, so that their TLS counters tell only of sysbench.

        A `plain` session is left as the server sets it up, but for its character set.
        """
        # The harness's connections idle through whole cells, and a production my.cnf would drop them.
        set_up = f"SET SESSION wait_timeout = {_YEAR}{_AS_GUEST if self.guest else ''}"
        address = self.address
        connection = pymysql.connect(
            host=self.host if self.tls else address.get("host", self.host),
            port=self.port,
            unix_socket=address.get("socket"),
            user=self.user,
            password=self.password.encode(),
            database=self.database,
            charset="utf8mb4",
            autocommit=None if plain else True,
            # With it, a server can ask for any file of this host.
            local_infile=local_infile and not self.guest,
            connect_timeout=60,
            read_timeout=timeout,
            write_timeout=timeout,
            ssl=self.tls.context() if self.tls else None,
            ssl_disabled=not self.tls,
            init_command=None if plain else set_up,
            defer_connect=True,
        )
        self._open(connection)
        return connection

    def _open(self, connection: Any) -> None:
        try:
            connection.connect()
        except pymysql.MySQLError:
            if not (self.tls and _lacks_tls(connection)):
                raise
        if self.tls and _lacks_tls(connection):
            connection._force_close()
            raise pymysql.OperationalError(_TLS_FAILED, NO_TLS)
        if self.guest and not self.socket:
            # Gateways forget a connection that idles through a cell.
            connection._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 60)


def _lacks_tls(connection: Any) -> bool:
    """Whether the server's greeting came, and offered none. Some releases of PyMySQL then go on in plain text."""
    return not getattr(connection, "server_capabilities", CLIENT.SSL) & CLIENT.SSL


def query(connection: Connection, statement: str, *arguments: object) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, arguments or None)
        return list(cursor.fetchall())


def show(connection: Connection, what: str, *, scope: str = "GLOBAL") -> dict[str, str]:
    """`SHOW GLOBAL VARIABLES` or `SHOW GLOBAL STATUS` by lower-case name; `what` may end in a WHERE clause."""
    return {str(name).lower(): as_text(value) for name, value in query(connection, f"SHOW {scope} {what}")}


def as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def describe(error: Exception) -> str:
    """Without the account and the hosts that it may name."""
    numbered = isinstance(error, pymysql.MySQLError)
    return without_accounts("Error " + ": ".join(map(str, error.args)) if numbered else str(error))


def is_lost(error: pymysql.MySQLError) -> bool:
    """Whether the connection is gone, as opposed to a statement being refused."""
    return isinstance(error, pymysql.InterfaceError) or error.args[0] in _LOST


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"
