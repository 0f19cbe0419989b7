"""Long statements on several connections at once, which an error or Ctrl-C ends promptly."""

import socket
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from threading import Event
from typing import Any, TypeVar

import pymysql
from pymysql.constants import COMMAND

from innobench.load.sql import Connection, Endpoint, describe, is_lost
from innobench.util.errors import RunFault

T = TypeVar("T")

# With these, NOW() and RAND() give the same values on every server.
FIXED_CLOCK = 1767225600
FIXED_SEEDS = "rand_seed1 = 271828182, rand_seed2 = 314159265"


def refusal_of(error: pymysql.MySQLError) -> tuple[int, str]:
    """The server's error number and message. The error is raised again if the connection is lost."""
    if is_lost(error):
        raise error
    return error.args[0] if error.args[1:] else 0, str(error.args[-1])


def in_parallel(endpoint: Endpoint, threads: int, doing: str, jobs: Sequence[Callable[[Connection], T]]) -> list[T]:
    """Each job's result, in order. Threads are enough, since the server does most of the work."""
    active: set[Any] = set()
    abandoned = Event()

    def work(job: Callable[[Connection], T]) -> T:
        with endpoint.connect(timeout=None, local_infile=True) as connection:
            active.add(connection)
            try:
                if abandoned.is_set():
                    raise RunFault(f"{doing} was abandoned")
                return job(connection)
            finally:
                active.discard(connection)

    pool = ThreadPoolExecutor(max(1, threads))
    try:
        futures = [pool.submit(work, job) for job in jobs]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
    except pymysql.MySQLError as error:
        raise RunFault(f"the server failed while {doing}", describe(error)) from None
    finally:
        abandoned.set()
        for connection in list(active):
            with suppress(OSError, AttributeError):
                connection._sock.shutdown(socket.SHUT_RDWR)
        pool.shutdown(cancel_futures=True)


def take_scripts(connection: Connection) -> None:
    """Make a connection take several statements at once, as the mysql client's does, and results in any encoding.

    It then gives the server no file but through `load_local`.
    """
    protocol: Any = connection
    protocol._execute_command(COMMAND.COM_SET_OPTION, bytes(2))
    protocol._read_packet()
    protocol._local_infile = False
    protocol.encoding = "latin1"


def load_local(connection: Connection, statement: str | bytes, blocks: Iterable[bytes]) -> None:
    """Answer a LOAD DATA LOCAL statement with blocks of under a megabyte each.

    PyMySQL's own answer needs a file, which would double the disk space and the writes of a load.
    """
    protocol: Any = connection
    protocol._execute_command(COMMAND.COM_QUERY, statement)
    protocol._read_packet()
    for block in blocks:
        protocol.write_packet(block)
    protocol.write_packet(b"")
    protocol._read_packet()
