"""The statements of mysqldump, mariadb-dump, mydumper and MySQL Shell, which a log holds if a dump ran meanwhile."""

import re

from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.kinds import kind_of
from innobench.sqltext.schemas import is_system
from innobench.sqltext.tables import names

_SIGN = re.compile(
    rb"/\*!40100 SET @@SQL_MODE='\w*' \*/|START TRANSACTION /\*!4010[08] WITH CONSISTENT SNAPSHOT \*/"
    rb"|SELECT /\*!40001 SQL_NO_CACHE \*/ .*? FROM \S+(?! FORCE INDEX)(?!\S)|SELECT SQL_NO_CACHE .*/\* mysqlsh ",
    re.DOTALL,
).match
# The first connection of mydumper, and that of MySQL Shell, read no table. An application may set one of these too.
_TIMEOUTS = (
    (b"set session wait_timeout = 2147483", b"set session net_write_timeout = 2147483"),
    (b"set session net_write_timeout = 1800", b"set session wait_timeout = 31536000"),
)


def sent(text: bytes, last: bytes, *, is_dumping: bool) -> bool:
    """`last` is the connection's statement before it. A connection that goes on to other work is not a dump's."""
    if _SIGN(text) or (last.lower(), text.lower()) in _TIMEOUTS:
        return True
    if not is_dumping:
        return False
    if kind_of(query := fingerprint(text)) in ("write", "definition"):
        return query.startswith(("flush ", "lock ", "unlock ", "backup "))
    if not query.startswith(("select", "with", "(")) or query.startswith("select sql_no_cache "):
        return True
    return all(is_system(name.database) for name in names(query) if name.kind == "table")
