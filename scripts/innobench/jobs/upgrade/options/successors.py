"""What an option is called, and how its value is written, on another engine."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from innobench.jobs.upgrade.findings.causes.cause import Engines, mysql, percona
from innobench.jobs.upgrade.options.draft import Draft
from innobench.jobs.upgrade.options.features import Features, newer_name, older_name
from innobench.settings.known.redo import CAPACITY
from innobench.settings.known.tables import COLLATION
from innobench.settings.model import Target
from innobench.settings.options import FILE, Option, libraries
from innobench.settings.production import character_set_of
from innobench.util.units import GIB, MIB, exact_size, parse_size, switch

_Successor: TypeAlias = tuple[list[Option], str] | None

_DAY = 86_400
_ALIKE = [
    ("tx_isolation", "transaction_isolation"),
    ("tx_read_only", "transaction_read_only"),
    ("storage_engine", "default_storage_engine"),
    ("default_character_set", "character_set_server"),
    ("default_collation", "collation_server"),
    ("table_cache", "table_open_cache"),
    ("innodb_undo_logs", "innodb_rollback_segments"),
    ("innodb_stats_sample_pages", "innodb_stats_transient_sample_pages"),
    ("binlog_rows_query_log_events", "binlog_annotate_row_events"),
    ("binlog_transaction_compression", "log_bin_compress"),
    ("slave_parallel_threads", "replica_parallel_workers"),
    ("slave_parallel_threads", "slave_parallel_workers"),
    ("log_slow_query", "slow_query_log"),
    ("log_slow_query_file", "slow_query_log_file"),
    ("log_slow_query_time", "long_query_time"),
    ("log_slow_min_examined_row_limit", "min_examined_row_limit"),
    ("tmp_memory_table_size", "tmp_table_size"),
    ("extra_port", "admin_port"),
    ("innodb_kill_idle_transaction", "kill_idle_transaction"),
    ("group_replication_ip_whitelist", "group_replication_ip_allowlist"),
]
_NATIVE = "mysql_native_password"
# The builds here may never have had these, so their absence from a candidate shows nothing.
# One whose name begins with another's comes first.
_REMOVED_PLUGINS: dict[str, Engines] = {
    **dict.fromkeys(("keyring_file", "keyring_encrypted_file", "keyring_oci", "authentication_fido"), mysql(8, 4)),
    **dict.fromkeys(("keyring_vault", "audit_log_filter", "data_masking"), percona(8, 4)),
    "audit_log": percona(9, 7),
}
# Plugins and components that both MySQL and Percona Server have, and the beginnings of their options.
_SHARED_PLUGINS = re.compile(r"validate_password|connection_control|(rpl_)?semi_?sync|group_replication|(mysql_)?clone")


def _option(name: str, value: object) -> Option:
    return Option(name, str(value), FILE)


def _expiry(option: Option, move: "Move") -> _Successor:
    if "binlog_expire_logs_seconds" in move.asked:
        return None
    return [_option("binlog_expire_logs_seconds", round(float(option.asked) * _DAY))], "It is now stated in seconds."


def _native_password(policy: list[Option], move: "Move") -> _Successor:
    """For a line that names this plugin. `policy` is what the line says where the plugin is there."""
    if move.to.target.mysql(9):
        return [], "This release has no mysql_native_password. Move its accounts to caching_sha2_password first."
    switches = [_option(_NATIVE, "ON")] if _NATIVE in move.to.options and _NATIVE not in move.asked else []
    return [*switches, *policy], "The plugin is now off unless it is asked for, and the next release drops it."


def _authentication(option: Option, move: "Move") -> _Successor:
    plugin = option.asked.lower()
    if "authentication_policy" not in move.to.options:
        return None
    policy = [] if "authentication_policy" in move.asked else [_option("authentication_policy", f"*:{plugin},,")]
    if plugin == _NATIVE:
        return _native_password(policy, move)
    return (policy, "The policy now names the default plugin.") if policy else None


def _system_log(_: Option, move: "Move") -> _Successor:
    reason = "It was removed. The component log_sink_syseventlog and its variables syseventlog.* do that job now."
    return ([], reason) if move.to.target.mysql(8, 0, 13) else None


def _flush_method(option: Option, move: "Move") -> _Successor:
    method, engine = option.asked.upper(), move.to.target.engine
    if method == "ALL_O_DIRECT" and (percona(8)(engine) or not percona()(engine)):
        direct = replace(option, value="O_DIRECT")
        lines, _ = _flush_method(direct, move) or ([direct], "")
        return lines, "Only Percona Server 5 has ALL_O_DIRECT. The data files keep their direct I/O."
    if "innodb_data_file_buffering" not in move.to.options or not re.fullmatch("FSYNC|O_DSYNC|O_DIRECT.*", method):
        return None
    lines = [_option("innodb_data_file_buffering", "ON" if method == "FSYNC" else "OFF")]
    lines += [_option(f"innodb_{part}_file_write_through", "ON") for part in ("data", "log") if method == "O_DSYNC"]
    caveat = " None of them leaves out the sync of data files." if method == "O_DIRECT_NO_FSYNC" else ""
    return lines, f"It is deprecated in favour of separate switches.{caveat}"


def _becomes(name: str, value: Callable[[Option], object], reason: str) -> Callable[[Option, "Move"], _Successor]:
    """A rule that gives no successor where `value` is None, or the engine or the file rules that option out."""

    def rule(option: Option, move: "Move") -> _Successor:
        usable = name in move.to.options and name not in move.asked
        return ([_option(name, new)], reason) if usable and (new := value(option)) is not None else None

    return rule


def _gtid(option: Option, move: "Move") -> _Successor:
    if option.is_off or "gtid_mode" not in move.to.options:
        return None
    lines = [_option("gtid_mode", "ON"), _option("enforce_gtid_consistency", "ON")]
    return lines, "GTIDs must be turned on here. They have another format, so replicas must be set up again."


def _binlog_space(option: Option, move: "Move") -> _Successor:
    if "binlog_space_limit" not in move.to.options or "binlog_space_limit" in move.asked:
        return None
    space = int(option.asked) * parse_size(move.asked.get("max_binlog_size", GIB))
    return [_option("binlog_space_limit", exact_size(space) if space else 0)], "The limit is stated in bytes here."


def _seconds(option: Option) -> str:
    return f"{int(option.asked) / 1000:.3f}".rstrip("0").rstrip(".")


# For an option that the engine lacks.
_RULES: dict[str, Callable[[Option, "Move"], _Successor]] = {
    "expire_logs_days": _expiry,
    "default_authentication_plugin": _authentication,
    "gtid_strict_mode": _gtid,
    "max_binlog_files": _binlog_space,
    **{f"log_syslog{part}": _system_log for part in ("", "_facility", "_include_pid", "_tag")},
    "innodb_checksums": _becomes(
        "innodb_checksum_algorithm", lambda old: "none" if old.is_off else None, "An algorithm now turns them off."
    ),
    "binlog_expire_logs_seconds": _becomes(
        "expire_logs_days", lambda old: math.ceil(int(old.asked) / _DAY), "It is stated in whole days here."
    ),
    "max_execution_time": _becomes(
        "max_statement_time", _seconds, "It is stated in seconds here, and also ends statements other than SELECT."
    ),
    "max_statement_time": _becomes(
        "max_execution_time",
        lambda old: round(float(old.asked) * 1000),
        "It is stated in milliseconds here, and ends only SELECT.",
    ),
    "gtid_mode": _becomes(
        "gtid_strict_mode",
        # MySQL reads a number as a place in its list of modes, where 1 is OFF_PERMISSIVE.
        lambda old: "ON" if old.asked.isalpha() and switch(old.asked) else None,
        "GTIDs are always on here. They have another format, so replicas must be set up again.",
    ),
    "log_warnings": _becomes(
        "log_error_verbosity", lambda old: min(int(old.value or 1) + 1, 3), "The error log's detail has a new scale."
    ),
    "log_error_verbosity": _becomes(
        "log_warnings", lambda old: int(old.asked) - 1, "The error log's detail has another scale."
    ),
    "host_cache": _becomes("host_cache_size", lambda old: 0 if old.is_off else None, "A size of 0 now turns it off."),
    "ssl": _becomes("tls_version", lambda old: "" if old.is_off else None, "An empty list now turns TLS off."),
    "super_read_only": _becomes(
        "read_only", lambda old: None if old.is_off else "ON", "It is the nearest, but lets administrators write."
    ),
    "log_slow_queries": _becomes("slow_query_log", lambda _: "ON", "The switch and the file are now two options."),
    "innodb_data_file_buffering": _becomes(
        "innodb_flush_method", lambda old: "O_DIRECT" if old.is_off else "fsync", "One option chooses the method here."
    ),
}


def _other_collation(name: str, target: Target) -> str | None:
    """The nearest one that the engine has, for a collation of only one family."""
    if not (match := re.fullmatch(r"(\w+?)_(?:\w+_)?(?:0900|uca1400)_(?:\w+_)?(bin|a[is]_c[is])", name.lower())):
        return None
    charset, kind = match.groups()
    nearest = [f"{charset}_0900_{kind}"] if charset == "utf8mb4" and kind not in ("bin", "ai_cs") else []
    nearest += [f"{charset}_uca1400_{kind}"] if kind != "bin" else []
    fallback = f"{charset}_unicode_520_ci" if kind.endswith("ci") else f"{charset}_bin"
    return next((collation for collation in nearest if COLLATION.can(collation, target)), fallback)


@dataclass(frozen=True)
class Move:
    """From the current engine to another, or to itself. `asked` is what the file asks of each variable."""

    start: Features
    to: Features
    asked: Mapping[str, str]

    @property
    def stays(self) -> bool:
        return self.start.target.engine == self.to.target.engine

    def may_have(self, name: str) -> bool:
        """Whether a plugin or option that production has, and neither build shows, may be on the new server too."""
        start, to = self.start.target.engine, self.to.target.engine
        related = start.traits.dialect is to.traits.dialect
        return start.family == to.family or (related and bool(_SHARED_PLUGINS.match(name)))

    def _has_removed(self, plugin: str) -> bool:
        is_removed = plugin in _REMOVED_PLUGINS and _REMOVED_PLUGINS[plugin](self.to.target.engine)
        return is_removed and plugin not in self.to.plugins

    def successor(self, option: Option) -> _Successor:
        name, lacks = option.variable, option.variable not in self.to.options
        with suppress(ValueError, OverflowError):  # A value that is no number is left for the server to reject.
            if lacks and name in _RULES:
                return _RULES[name](option, self)
        if libraries(option):
            return self._plugins(option)
        # INSTALL PLUGIN leaves no line in the file, so only the plugin's options show that it is in use.
        plugin = next((plugin for plugin in _REMOVED_PLUGINS if re.fullmatch(rf"{plugin}(_\w+)?", name)), "")
        if lacks and not option.is_loose and self._has_removed(plugin):
            return [], f"This build has no plugin {plugin}."
        if name == "innodb_flush_method" and not self.stays:
            return _flush_method(option, self)
        if name == "authentication_policy" and _NATIVE in option.asked.lower() and self.to.target.mysql(8, 4):
            found = _native_password([option], self)
            return None if found and found[0] == [option] else found
        if name == "collation_server":
            return self._collation(option)
        if name == "tls_version" and self.to.target.mysql(8, 0, 28):
            kept = [
                version for version in option.asked.split(",") if version.strip().lower() not in ("tlsv1", "tlsv1.1")
            ]
            new = [replace(option, value=",".join(kept))] if kept else []
            return None if new == [option] else (new, "TLS 1.0 and 1.1 were removed.")
        return self._renamed(option, lacks=lacks)

    def _renamed(self, option: Option, *, lacks: bool) -> _Successor:
        name = option.variable
        others = [] if self.stays and not lacks else [newer_name(name)]
        if lacks:
            others += [other for pair in _ALIKE if name in pair for other in pair]
            others.append(older_name(name))
            longer = [other for other in self.to.options if other.startswith(name)]
            # Servers once took any clear abbreviation.
            others += longer if len(longer) == 1 and "_" in name and name not in self.start.options else []
        for other in others:
            if other != name and other in self.to.options and (lacks or self.to.target.mysql()):
                if other in self.asked:
                    return [], f"The file also sets {other}, which takes its place."
                return [replace(option, name=option.name.removesuffix(name) + other)], "It has another name here."
        return None

    def _collation(self, option: Option) -> _Successor:
        if COLLATION.can(option.asked.lower(), self.to.target):
            if self.stays or "character_set_server" in self.asked:
                return None
            return [character_set_of(option.asked), option], "A collation alone fits only one default character set."
        if not (other := _other_collation(option.asked, self.to.target)):
            return None
        charsets = [] if "character_set_server" in self.asked else [character_set_of(other)]
        reason = "This engine lacks that collation. The nearest one compares and sorts some text differently."
        return [*charsets, replace(option, value=other)], reason

    def _plugins(self, option: Option) -> _Successor:
        """A plugin that neither build has may be in production's, and in its next release."""
        kept, gone = [], []
        for name in libraries(option):
            if not self.stays and (new := newer_name(name)) in self.to.plugins:
                kept.append(new)
            elif self._has_removed(name):
                gone.append(name)
            elif name in self.to.plugins or (self.may_have(name) and name not in self.start.plugins):
                kept.append(name)
            else:
                gone.append(name)
        if kept == libraries(option):
            return None
        lines = [replace(option, value=";".join(f"{name}.so" for name in kept))] if kept else []
        return lines, f"This build has no plugin {', '.join(gone)}." if gone else "The plugin has another name here."


def _redo_bytes(move: Move) -> int:
    """The whole redo log, as the current engine reads the file."""
    capacity, size, files = (move.asked.get(name) for name in CAPACITY.options)
    if capacity and (CAPACITY.options[0] in move.start.options or not size):
        return parse_size(capacity)
    return parse_size(size or 48 * MIB) * (1 if move.start.target.mariadb(10, 5) else int(files or 2))


def _translate_redo(draft: Draft, move: Move) -> None:
    edits = draft.options(*CAPACITY.options)
    names = {option.variable for _, option in edits}
    if not edits or (move.stays and names <= set(move.to.options)):
        return
    if names == {"innodb_log_files_in_group"} and move.start.target.mariadb(10, 5):
        return
    with suppress(ValueError):
        total = exact_size(_redo_bytes(move))
        before, after = (CAPACITY.write(total, side.target) for side in (move.start, move.to))
        if before.keys() == after.keys() and names <= after.keys():
            return
        # The line that is in force takes the new ones.
        *others, (edit, option) = sorted(edits, key=lambda pair: pair[1].variable != "innodb_log_files_in_group")
        if (new := [_option(*pair) for pair in after.items()]) != [option]:
            edit.replace(option, new, f"The redo log keeps its whole size of {total}.")
        for edit, option in others:
            edit.replace(option, [], f"{next(iter(after))} now gives the size of the redo log.")


def translate(draft: Draft, move: Move) -> None:
    _translate_redo(draft, move)
    for edit, option in draft.options():
        if found := move.successor(option):
            edit.replace(option, *found)
