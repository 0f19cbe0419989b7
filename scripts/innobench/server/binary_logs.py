"""Dropping the binary logs that earlier load left, so that they do not fill the disk."""

import time
from contextlib import suppress

import pymysql

from innobench.load import sql
from innobench.server.session import Session
from innobench.util.units import format_size

PATIENCE = 10
_LOG_IN_USE = 1378


def _active(server: Session) -> str:
    """Not the last of SHOW BINARY LOGS: a log that InnoDB keeps has its next file allocated in advance."""
    with server.talking(), suppress(pymysql.ProgrammingError):
        return str(sql.query(server.connection, "SHOW MASTER STATUS")[0][0])
    return str(server.query("SHOW BINARY LOG STATUS")[0][0])  # its only name from MySQL 8.4


def _sizes(server: Session) -> dict[str, int]:
    return {name: int(size) for name, size, *_ in server.query("SHOW BINARY LOGS")}


def _purge_to(server: Session, active: str) -> dict[str, int]:
    """Returns the size of each older file that is still there."""
    with server.talking():
        try:
            sql.query(server.connection, "PURGE BINARY LOGS TO %s", active)
        except pymysql.MySQLError as error:
            if error.args[0] != _LOG_IN_USE:
                raise
    files = _sizes(server)
    return {name: files[name] for name in list(files)[: list(files).index(active)]}


def purge(server: Session, least_bytes: int = 0) -> list[str]:
    """Returns a sentence if space could not be freed."""
    variables = server.show("VARIABLES WHERE Variable_name IN ('log_bin', 'slave_connections_needed_for_purge')")
    if variables.get("log_bin") != "ON" or sum(_sizes(server).values()) < least_bytes:
        return []
    if variables.get("slave_connections_needed_for_purge", "0") != "0":
        server.query("SET GLOBAL slave_connections_needed_for_purge = 0")  # MariaDB would wait for a replica
    server.query("FLUSH NO_WRITE_TO_BINLOG BINARY LOGS")
    active, deadline = _active(server), time.monotonic() + PATIENCE
    # MariaDB keeps a file until the redo for it is on the disk, which it sees to in the background.
    while left := _purge_to(server, active):
        if time.monotonic() > deadline:
            size = format_size(sum(left.values()))
            return [
                f"{server.name} would not purge {size} of binary logs, from {next(iter(left))}. They may fill the disk."
            ]
        time.sleep(0.05)
    return []
