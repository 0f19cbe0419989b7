"""Variables that a server reports but does not use. Their values are no difference between servers."""

import re
from collections.abc import Callable
from typing import NamedTuple

from innobench.analysis.audit.evidence import Server
from innobench.settings.known import SETTINGS
from innobench.settings.unit import is_on


class _Rule(NamedTuple):
    """The variables that match `names` have no effect on a server for which it `holds`."""

    names: str
    holds: Callable[[Server], bool]
    why: str


def _is(variable: str, *values: str) -> Callable[[Server], bool]:
    return lambda server: server.seen.variables.get(variable, "").lower() in values


def _while_off(variable: str, names: str) -> _Rule:
    """A server that does not report the switch is not taken to have it off."""
    return _Rule(names, lambda server: is_on(server.seen, variable) is False, f"{variable} is off")


def _while_unused(setting: str, names: str) -> _Rule:
    return _Rule(names, lambda server: server.effective(SETTINGS[setting]) in ("off", "none"), f"{setting} is off")


def _ignored(names: str, holds: Callable[[Server], bool]) -> _Rule:
    return _Rule(names, holds, "this release ignores it")


_THROTTLING = "innodb_(concurrency_tickets|thread_sleep_delay|adaptive_max_sleep_delay)"
_RULES = (
    _Rule(
        r"(max_)?binlog_\w+|log_bin_\w+|sync_binlog|expire_logs_days|encrypt_binlog|log_(slave|replica)_updates",
        # Galera builds its write sets as a binary log, even if none is kept.
        lambda server: is_on(server.seen, "log_bin") is False and not is_on(server.seen, "wsrep_on"),
        "log_bin is off",
    ),
    _while_unused("tls", r"(ssl|tls)_\w+|have_(open)?ssl"),
    _while_unused("query_cache", r"query_cache_\w+|have_query_cache"),
    _while_unused("change_buffering", "innodb_change_buffer_max_size"),
    _while_unused("undo_truncation", "innodb_max_undo_log_size"),
    _while_off("performance_schema", r"performance_schema_\w+"),
    _while_off("innodb_adaptive_hash_index", r"innodb_adaptive_hash_index_\w+"),
    _while_off("innodb_doublewrite", r"innodb_doublewrite_\w+"),
    _while_off("innodb_use_native_aio", "innodb_linux_aio"),
    _while_off("innodb_thread_concurrency", _THROTTLING),
    _while_off("innodb_max_purge_lag", "innodb_max_purge_lag_delay"),
    _while_off(
        "slow_query_log",
        r"log_slow_(?!query$)\w+|slow_query_log_\w+|long_query_time|min_examined_row_limit"
        r"|log_(throttle_)?queries_not_using_indexes",
    ),
    _while_off("wsrep_on", r"wsrep_(?!on$)\w+"),
    *(
        _while_off(f"rpl_semi_sync_{role}_enabled", rf"rpl_semi_sync_{role}_(?!enabled$)\w+")
        for role in ("master", "source", "slave", "replica")
    ),
    _Rule(r"thread_pool_\w+", _is("thread_handling", "one-thread-per-connection"), "the thread pool is off"),
    _Rule("thread_cache_size", _is("thread_handling", "pool-of-threads"), "the thread pool is on"),
    _Rule(
        r"optimizer_trace_\w+",
        lambda server: "enabled=off" in server.seen.variables.get("optimizer_trace", ""),
        "optimizer_trace is off",
    ),
    _ignored(f"innodb_(thread|commit)_concurrency|{_THROTTLING}", lambda server: server.target.mariadb(10, 5, 5)),
    _ignored(
        "innodb_buffer_pool_chunk_size", lambda server: server.target.backported((10, 11, 12), (11, 4, 6), (11, 8, 2))
    ),
    _ignored("max_length_for_sort_data", lambda server: server.target.mysql(8, 0, 20)),
    _ignored("query_prealloc_size", lambda server: server.target.mysql(8, 0, 29)),
)


def without_effect(server: Server) -> dict[str, str]:
    """Why each has none, by the variable's name."""
    found: dict[str, str] = {}
    for rule in _RULES:
        if rule.holds(server):
            found |= dict.fromkeys(filter(re.compile(rule.names).fullmatch, server.seen.variables), rule.why)
    return found
