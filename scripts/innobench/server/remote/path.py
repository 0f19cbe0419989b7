"""The direct TCP path that sysbench will take, which need not be the one that SSH took.

Trying it first finds a firewall before a dataset is loaded, and shows which address the server sees the client at.
Its round trips also give the latency and the clock offset, with no encryption or jump host in them.
"""

import contextlib
import secrets
import socket
import statistics
import struct
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from innobench.util.errors import HostError, InputError

_CLOCK = struct.Struct("!d")
_EXCHANGES = 200
_PATIENCE = 10
_TOKEN_BYTES = 16


def _receive(connection: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (part := connection.recv(size - len(data))):
            raise ConnectionError("the connection closed")
        data += part
    return data


class Echo:
    """On the server's host: tells its clock to the one client that knows the token, and then closes."""

    def __init__(self, address: str, port: int = 0) -> None:
        try:
            family, _, _, _, place = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)[0]
            if place[0] in ("0.0.0.0", "::"):
                raise InputError(f"{address} means every address, and the server listens on one", "Name that one.")
            self._listener = socket.create_server(place, family=family)
        except (OSError, UnicodeError) as error:
            raise HostError(
                f"cannot listen on {address}" + (f" port {port}" if port else ""),
                str(error),
                "Pass --server-address with an address of that host, and a port that is free there.",
            ) from None
        self.address: str = self._listener.getsockname()[0]
        self.port: int = self._listener.getsockname()[1]
        self.token = secrets.token_hex(_TOKEN_BYTES)
        self.peer: str | None = None
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        with self._listener, contextlib.suppress(OSError):
            while self.peer is None:
                connection, peer = self._listener.accept()
                with connection, contextlib.suppress(OSError):
                    connection.settimeout(_PATIENCE)
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    if secrets.compare_digest(_receive(connection, len(self.token)), self.token.encode()):
                        self.peer = peer[0]
                        self._listener.close()
                        while connection.recv(1):
                            connection.sendall(_CLOCK.pack(time.time()))


@dataclass(frozen=True)
class Exchange:
    """`sent` is on the client's clock and `answered` on the server's."""

    sent: float
    answered: float
    round_trip: float


def timing(exchanges: Sequence[Exchange]) -> tuple[float, float]:
    """The median round trip, and the server's clock minus the client's, in milliseconds.

    The offset comes from the quickest exchange, since its error is at most half of that round trip.
    """
    best = min(exchanges, key=lambda exchange: exchange.round_trip)
    offset = best.answered - (best.sent + best.round_trip / 2)
    return statistics.median(exchange.round_trip for exchange in exchanges) * 1000, offset * 1000


def _exchange(connection: socket.socket) -> Exchange:
    sent, began = time.time(), time.perf_counter()
    connection.sendall(b"?")
    (answered,) = _CLOCK.unpack(_receive(connection, _CLOCK.size))
    return Exchange(sent, answered, time.perf_counter() - began)


def measure(candidates: Sequence[str], port: int, token: str) -> tuple[str, list[Exchange]]:
    """On the client's host: the first address that leads to the echo, and up to a second of exchanges with it."""
    failures = []
    for candidate in dict.fromkeys(candidates):
        try:
            with socket.create_connection((candidate, port), timeout=_PATIENCE) as connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                connection.sendall(token.encode())
                exchanges, until = [_exchange(connection)], time.monotonic() + 1
                while len(exchanges) < _EXCHANGES and time.monotonic() < until:
                    exchanges.append(_exchange(connection))
                return connection.getpeername()[0], exchanges
        except (OSError, UnicodeError) as error:
            failures.append(f"{candidate} port {port}: {error}")
    raise HostError(
        "SSH works, but sysbench would not reach the server, which it does directly over TCP",
        *failures,
        "Pass --server-address ADDRESS:PORT with an address and a port that the firewall admits from this host.",
    )
