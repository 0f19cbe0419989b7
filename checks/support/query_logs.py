"""Query logs in the layouts that the servers write."""

from datetime import UTC, datetime
from typing import NamedTuple

BANNER = (
    b"/usr/sbin/mysqld, Version: 8.0.33 (Source distribution). started with:\n"
    b"Tcp port: 3306  Unix socket: /tmp/mysql.sock\nTime                 Id Command    Argument\n"
)
_BEGINNING = 1767225600


class Sent(NamedTuple):
    thread: int
    text: bytes
    database: str = "shop"
    seconds: float = 0.0002


def _stamp(second, *, old=False):
    moment = datetime.fromtimestamp(_BEGINNING + second, UTC)
    return moment.strftime("%y%m%d %H:%M:%S" if old else "%Y-%m-%dT%H:%M:%S.%fZ")


def _head(layout, second, sent):
    figures = f"# Query_time: {sent.seconds:.6f}  Lock_time: 0.000001 Rows_sent: 1  Rows_examined: 1"
    user = "# User@Host: app[app] @ localhost []"
    return {
        "mysql": f"# Time: {_stamp(second)}\n{user}  Id: {sent.thread:5}\n{figures}\n",
        "percona": f"# Time: {_stamp(second)}\n{user}  Id: {sent.thread:5}\n"
        f"# Schema: {sent.database}  Last_errno: 0  Killed: 0\n{figures}  Rows_affected: 0\n# Bytes_sent: 56\n",
        "mariadb": f"# Time: {_stamp(second, old=True)}\n{user}\n"
        f"# Thread_id: {sent.thread}  Schema: {sent.database}  QC_hit: No\n{figures}\n# Rows_affected: 0\n",
    }[layout].encode()


def slow_log(statements, layout="mysql", *, rotated_at=None):
    parts, database = [BANNER], None
    for second, sent in enumerate(statements):
        parts += [BANNER] if second == rotated_at else []
        use = b"" if sent.database == database else f"use {sent.database};\n".encode()
        parts += [_head(layout, second, sent), use, b"SET timestamp=%d;\n" % (_BEGINNING + second), sent.text, b";\n"]
        database = sent.database
    return b"".join(parts)


def general_log(statements, layout="mysql", *, rotated_at=None):
    parts, databases = [BANNER], {}
    for second, sent in enumerate(statements):
        parts += [BANNER] if second == rotated_at else []
        start = f"{_stamp(second, old=layout == 'mariadb')}\t{sent.thread:6} "
        if sent.thread not in databases:
            parts.append(f"{start}Connect\tapp@localhost on {sent.database} using TCP/IP\n".encode())
        elif databases[sent.thread] != sent.database:
            parts.append(f"{start}Init DB\t{sent.database}\n".encode())
        databases[sent.thread] = sent.database
        parts += [f"{start}Query\t".encode(), sent.text, b"\n"]
    return b"".join(parts)


def saved(folder, *statements):
    """A slow log. A statement is its text, for one connection, or a `Sent`."""
    sent = [one if isinstance(one, Sent) else Sent(1, one.encode()) for one in statements]
    (path := folder / "slow.log").write_bytes(slow_log(sent))
    return path
