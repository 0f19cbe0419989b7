"""Server features"""

from innobench.settings.kinds import SWITCH, Kind, size
from innobench.settings.model import Observation, Target, Value
from innobench.settings.unit import Lines, Setting, Variable, is_on
from innobench.util.units import GIB, KIB, MIB, exact_size, switch


class Tls(Setting):
    """Off is enforced at the server, since sysbench leaves the choice to its client library."""

    def can(self, value: Value, target: Target) -> bool:
        # The earlier builds of Oracle and MariaDB have yaSSL, whose TLS 1.1 today's clients refuse.
        return not value or target.engine.release >= target.engine.traits.tls_since

    def write(self, value: Value, target: Target) -> Lines:
        if value:
            return {}
        # 8.4 dropped --ssl, and some 8.0 releases refuse to start with no TLS version.
        return {"tls_version": ""} if target.mysql(8, 1) else {"skip_ssl": None}

    def read(self, seen: Observation, target: Target) -> Value | None:
        if seen.status.get("ssl_finished_accepts", "0") not in ("0", ""):
            return True
        if seen.served and "ssl_finished_accepts" in seen.status:
            return False
        if "have_ssl" in seen.variables:
            return switch(seen.variables["have_ssl"]) is True
        if "tls_version" not in seen.variables:
            return None
        return bool(seen.variables["tls_version"] and seen.status.get("ssl_server_not_after", "unknown"))


class ThreadPool(Setting):
    def write(self, value: Value, target: Target) -> Lines:
        return {"thread_handling": "pool-of-threads" if value else "one-thread-per-connection"}

    def read(self, seen: Observation, target: Target) -> Value | None:
        handling = seen.variables.get("thread_handling")
        return None if handling is None else handling == "pool-of-threads"


class QueryCache(Setting):
    def write(self, value: Value, target: Target) -> Lines:
        return {"query_cache_type": bool(value), "query_cache_size": value or 0}

    def read(self, seen: Observation, target: Target) -> Value | None:
        shown = seen.variables.get("query_cache_size", "0")
        in_use = is_on(seen, "query_cache_type") and shown.isdecimal() and int(shown) > 0
        return exact_size(int(shown)) if in_use else False


def _cache_size(value: object) -> Value:
    return False if switch(value) is False else size(MIB, 4 * GIB).parse(value)


class XPlugin(Setting):
    """Always off, even at `default`: it would listen on a port of its own, on every interface."""

    def can(self, value: Value, target: Target) -> bool:
        return not value

    def wanted(self, target: Target) -> Value | None:
        return False

    def write(self, value: Value, target: Target) -> Lines:
        return {"loose_mysqlx": False}

    def read(self, seen: Observation, target: Target) -> Value | None:
        return "mysqlx_port" in seen.variables


THREAD_POOL = ThreadPool(
    name="thread_pool",
    options=("thread_handling",),
    summary="Serve connections from a pool of threads. MySQL Community has none.",
    fixed=lambda target: None if target.engine.traits.thread_pool else False,
)
TLS = Tls(
    name="tls",
    options=("ssl", "tls_version"),
    summary="Encrypt sysbench's connections. `on` needs at least MySQL 5.7.28 or MariaDB 10.4.6.",
)

SETTINGS = [
    Variable(
        options=("performance_schema",),
        summary="The Performance Schema, with its default instruments.",
    ),
    TLS,
    THREAD_POOL,
    QueryCache(
        name="query_cache",
        options=("query_cache_type", "query_cache_size"),
        summary="The size of the query cache. MySQL 8 has none.",
        kind=Kind("off, or 1M to 4G", _cache_size, (False,)),
        fixed=lambda target: False if target.mysql(8) else None,
    ),
    XPlugin(
        name="x_plugin",
        options=("mysqlx",),
        summary="MySQL's X protocol. Always off, since it would listen on every interface.",
        kind=Kind("off", SWITCH.parse, (False,)),
        fixed=lambda target: None if target.mysql(8) else False,
        implied=False,
    ),
    Variable(
        options=("sort_buffer_size",),
        summary="Memory for each sort. MariaDB's default is eight times MySQL's.",
        kind=size(32 * KIB, GIB, step=KIB),
    ),
    Variable(
        options=("join_buffer_size",),
        summary="Memory for each join without an index.",
        kind=size(KIB, GIB, step=KIB),
    ),
]
