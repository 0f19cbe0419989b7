"""What a value of a sweep gives up. It is read from the servers' variables, so an option's spelling does not matter."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain

from innobench.analysis.audit.evidence import gather, representatives
from innobench.analysis.points import ContenderResults
from innobench.model.contender import Contender, Swept
from innobench.settings.kinds import show
from innobench.settings.known import SETTINGS
from innobench.settings.known.redo import CAPACITY
from innobench.settings.known.server import TLS
from innobench.settings.model import DEFAULT, Observation, Target
from innobench.settings.options import Option, normal_name, typed_option
from innobench.util.text import listing
from innobench.util.units import parse_size, switch

_PAGE_CHECKSUMS = "page checksums: a damaged page is read without an error"
_REDO_CHECKSUMS = "redo log checksums: recovery may apply a damaged log"
_SYNCED_FILES = "crash safety: files are not synced, so a crash of the host can lose commits and damage tables"
_ENCRYPTION = {"off": "encryption at rest: whoever can read the disk can read that data"}
_ISOLATION = {
    "read-uncommitted": "isolation: a transaction reads changes that were never committed",
    "read-committed": "repeatable reads: a transaction that reads a row twice can get two answers",
}


# By variable and value, in lower case. `on` and `off` stand for all their spellings. Other values give up nothing.
_COSTS: dict[str, dict[str, str]] = {
    "log_bin": {"off": "the binary log: there is no replication, and no recovery to a point in time"},
    "innodb_doublewrite": {
        "off": "the doublewrite buffer: a page that is torn by a crash or a power loss cannot be repaired",
        "detect_only": "repair by the doublewrite buffer: a torn page is found, but cannot be repaired",
        "fast": "syncs of the doublewrite buffer: a page that is torn by a power loss may be beyond repair",
    },
    "innodb_checksum_algorithm": dict.fromkeys(("none", "strict_none"), _PAGE_CHECKSUMS),
    "innodb_checksums": {"off": _PAGE_CHECKSUMS},
    "innodb_log_checksum_algorithm": dict.fromkeys(("none", "strict_none"), _REDO_CHECKSUMS),
    "innodb_log_checksums": {"off": _REDO_CHECKSUMS},
    "innodb_flush_method": {
        **dict.fromkeys(("nosync", "littlesync"), _SYNCED_FILES),
        "o_direct_no_fsync": "fsync after writes: a power loss can lose data that is still in the disk's own cache",
    },
    "debug_no_sync": {"on": _SYNCED_FILES},
    "sync_frm": {"off": "synced table definitions: a crash of the host can lose a new table"},
    "innodb_fast_shutdown": {"2": "a clean shutdown: every start needs crash recovery"},
    "transaction_isolation": _ISOLATION,
    "tx_isolation": _ISOLATION,
    "innodb_snapshot_isolation": {
        "off": "snapshot isolation: a transaction can overwrite a change that it has not seen"
    },
    "innodb_locks_unsafe_for_binlog": {"on": "gap locks: a locking read can meet new rows when it is repeated"},
    "foreign_key_checks": {"off": "foreign key checks: rows without a parent are stored"},
    "unique_checks": {"off": "unique checks: a unique index can get duplicates"},
    "innodb_strict_mode": {"off": "strict checks of tables: a wrong table option gives only a warning"},
    "innodb_deadlock_detect": {"off": "deadlock detection: a deadlock lasts until innodb_lock_wait_timeout"},
    "innodb_autoinc_lock_mode": {"2": "consecutive AUTO_INCREMENT values, which statement-based replication needs"},
    "innodb_file_per_table": {"off": "a file for each table: a dropped table's space does not go back to the disk"},
    "innodb_undo_log_truncate": {"off": "undo truncation: undo files never shrink"},
    "innodb_stats_persistent": {"off": "stored statistics: query plans can change at a restart"},
    "innodb_buffer_pool_dump_at_shutdown": {"off": "a warm start: the buffer pool is empty after a restart"},
    "innodb_buffer_pool_load_at_startup": {"off": "a warm start: the buffer pool is empty after a restart"},
    "performance_schema": {"off": "the Performance Schema: monitoring tools lose its figures on queries and waits"},
    "slow_query_log": {"off": "the slow query log: slow queries are not recorded"},
    "character_set_server": dict.fromkeys(
        ("ascii", "latin1", "utf8", "utf8mb3"), "full Unicode: some characters, such as emoji, cannot be stored"
    ),
    **dict.fromkeys(("innodb_encrypt_tables", "innodb_encrypt_log", "default_table_encryption"), _ENCRYPTION),
    **dict.fromkeys(("innodb_redo_log_encrypt", "innodb_undo_log_encrypt"), _ENCRYPTION),
}
# These mean nothing while the binary log is off.
_BINLOG_COSTS: dict[str, dict[str, str]] = {
    "binlog_format": {
        "statement": "row-based logging: a statement can give other rows on a replica",
        "mixed": "row events for most statements, which tools that capture changes need",
    },
    "binlog_row_image": dict.fromkeys(
        ("minimal", "noblob"), "whole rows in the binary log, which tools that capture or undo changes need"
    ),
    "binlog_checksum": {"none": "binary log checksums: a damaged event can reach a replica unnoticed"},
    "binlog_order_commits": {"off": "the order of commits: InnoDB may commit in another order than the binary log"},
    "innodb_support_xa": {"off": "two-phase commit: after a crash, InnoDB and the binary log can disagree"},
    "gtid_mode": {"off": "global transaction identifiers: a replica cannot find its place by itself after a failover"},
    **dict.fromkeys(("binlog_encryption", "encrypt_binlog"), _ENCRYPTION),
}
# What any value gives up that is larger than the sweep's smallest.
_LARGER_COSTS = {
    "innodb_max_dirty_pages_pct": "a quick restart: more dirty pages make a shutdown and crash recovery take longer",
    "innodb_log_buffer_size": "memory: the larger log buffer is taken at start",
    **dict.fromkeys(
        ("sort_buffer_size", "join_buffer_size", "read_buffer_size", "read_rnd_buffer_size", "tmp_table_size"),
        "memory: each connection can take the larger buffer",
    ),
    **dict.fromkeys(
        ("binlog_group_commit_sync_delay", "binlog_commit_wait_count"),
        "quick commits: each waits for others to join it",
    ),
}
_LARGER_REDO = "quick crash recovery: a larger redo log can take longer to apply, and needs more disk"
_NOT_SERIALIZABLE = "serializable isolation: two transactions can each act on rows that the other changes"

Server = tuple[Observation, Target]


def _shown(server: Server, variable: str) -> str | None:
    value = server[0].variables.get(variable)
    return None if value is None else value.lower()


def _logs(server: Server) -> bool:
    return switch(_shown(server, "log_bin")) is not False


def _commits(server: Server) -> str | None:
    if (value := _shown(server, "innodb_flush_log_at_trx_commit")) is None:
        return None
    seconds = _shown(server, "innodb_flush_log_at_timeout") or "1"
    lost = f"loses the commits of about the last {'second' if seconds in ('0', '1') else f'{seconds} seconds'}"
    if switch(value) is False:
        return f"commit durability: a crash of the server or the host {lost}"
    return f"commit durability: a crash of the host or a power loss {lost}" if value == "2" else ""


def _binlog_commits(server: Server) -> str | None:
    if (value := _shown(server, "sync_binlog")) is None or not _logs(server):
        return None
    if switch(value):
        return ""
    lost = "its latest commits" if switch(value) is False else f"up to {value} groups of commits"
    return f"a durable binary log: a crash of the host can lose {lost}, which replicas and backups then lack"


def _tls(server: Server) -> str:
    off = TLS.read(*server) is False or switch(_shown(server, "ssl")) is False
    return "TLS: queries and their results cross the network unencrypted" if off else ""


def _strict_sql(server: Server) -> str | None:
    if (mode := _shown(server, "sql_mode")) is None:
        return None
    strict = "strict_" in mode or "traditional" in mode
    return "" if strict else "strict SQL mode: a value that does not fit is cut or changed, with only a warning"


def _listed(variable: str, server: Server) -> str | None:
    value = _shown(server, variable)
    if value is None or (variable in _BINLOG_COSTS and not _logs(server)):
        return None
    costs = (_COSTS | _BINLOG_COSTS)[variable]
    return costs.get(value) or costs.get(show(switch(value)), "")


_LISTED = [partial(_listed, variable) for variable in _COSTS | _BINLOG_COSTS]
# Each gives a server's cost: an empty text for none, and None where it does not apply.
_RULES: list[Callable[[Server], str | None]] = [_commits, _binlog_commits, *_LISTED, _tls, _strict_sql]


def _amount(value: object) -> float | None:
    for read in (float, parse_size):
        with suppress(ValueError):
            return read(str(value))
    return None


def _redo_bytes(server: Server) -> float | None:
    stated = _shown(server, "innodb_redo_log_capacity") or _shown(server, "innodb_log_file_size")
    return _amount(CAPACITY.read(*server) or stated)


def _looseness(server: Server) -> float | None:
    level = _shown(server, "transaction_isolation") or _shown(server, "tx_isolation")
    return {"serializable": 0, "repeatable-read": 1}.get(level or "")


def _asked(name: str, value: str, contender: Contender) -> Iterator[Option]:
    """The options behind a value. They speak for it where its server reported no such variable."""
    if value.lower() == DEFAULT:
        return
    if not (setting := SETTINGS.get(name)):
        yield typed_option(normal_name(name), value)
        return
    with suppress(ValueError, KeyError):
        stated = Target(contender.changed(settings={name: setting.kind.parse(value)}))
        for option, written in setting.lines(stated).items():
            yield Option(option, None if written is None else show(written))


def _servers(sides: Mapping[Swept, ContenderResults]) -> dict[str, Server]:
    reported = representatives(chain(*gather(next(iter(sides.values())).campaign)))
    found = {}
    for place, side in sides.items():
        seen = server.seen if (server := reported.get(side.contender.id)) else Observation()
        options = (option for name, value in place.values.items() for option in _asked(name, value, side.contender))
        asked = {option.variable: option.asked for option in options}
        found[place.value] = seen.changed(variables=asked | seen.variables), Target(side.contender)
    return found


def given_up(sides: Mapping[Swept, ContenderResults]) -> dict[str, list[str]]:
    """By value, for one engine of a sweep."""
    return costs_of(_servers(sides))


def sweep_departures(side: ContenderResults) -> str:
    """What its server made of the swept values that it did not take as written. A suite can tolerate that."""
    swept = {Option(name).variable for name in side.contender.sweep.values} if side.contender.sweep else set()
    starts = (start for start in side.campaign.starts.values() if swept and start.contender == side.contender.id)
    found = (each for start in starts for each in start.mismatches if swept & {each.name, each.source})
    return listing(
        f"the server ignored {each.name}"
        if each.kind == "ignored"
        else f"the server had {each.name} = {each.effective}"
        for each in found
    )


def costs_of(servers: Mapping[str, Server]) -> dict[str, list[str]]:
    """What each of these servers gives up. What they all give up alike does not count."""
    found: list[tuple[str, str]] = []
    for rule in _RULES:
        costs = {value: rule(server) for value, server in servers.items()}
        if len(set(costs.values()) - {None}) > 1:
            found += [(value, cost) for value, cost in costs.items() if cost]
    graded = [
        (_LARGER_REDO, list(map(_redo_bytes, servers.values()))),
        (_NOT_SERIALIZABLE, list(map(_looseness, servers.values()))),
        *(
            (cost, [_amount(_shown(server, variable)) for server in servers.values()])
            for variable, cost in _LARGER_COSTS.items()
        ),
    ]
    for cost, amounts in graded:
        least = min((amount for amount in amounts if amount is not None), default=0)
        found += [(value, cost) for value, amount in zip(servers, amounts, strict=True) if (amount or 0) > least]
    by_value = {value: list(dict.fromkeys(cost for owner, cost in found if owner == value)) for value in servers}
    return {value: costs for value, costs in by_value.items() if costs}
