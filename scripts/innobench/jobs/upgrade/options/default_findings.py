"""The changed defaults that an application or its DBA will notice, with the lines that keep the old behaviour."""

from collections.abc import Iterator

from innobench.jobs.upgrade.findings.model import Finding, plain
from innobench.jobs.upgrade.options.defaults import OF_THE_BUILD
from innobench.jobs.upgrade.options.review import ABSENT, ChangedDefault, OptionReview
from innobench.settings.options import Option
from innobench.util.text import listing

_NEW_TEXT = "Databases that are made without a character set or collation, and their tables, get the new one."
_GTIDS = "A server and its replicas must agree on GTIDs, which forbid mixing InnoDB and MyISAM in a transaction."
_EFFECTS = {
    "character_set_server": _NEW_TEXT,
    "collation_server": _NEW_TEXT,
    "character_set_collations": "A table or column that names only a character set gets another collation.",
    "sql_mode": "It decides which statements and values are errors.",
    "old_mode": "It decides which behaviour of older releases is kept, such as what utf8 means.",
    "explicit_defaults_for_timestamp": "It decides whether a new TIMESTAMP column gets the current time by itself.",
    "lower_case_table_names": "It decides whether the case of a table's name matters.",
    "log_bin": "The binary log takes disk space. While it is on, CREATE FUNCTION needs DETERMINISTIC, NO SQL or "
    "READS SQL DATA (error 1418), and making a function or trigger needs SUPER (error 1419).",
    "binlog_format": "Replicas and other readers of the binary log get other events.",
    "gtid_mode": _GTIDS,
    "enforce_gtid_consistency": _GTIDS,
    "event_scheduler": "It decides whether the events in your databases run.",
    "local_infile": "LOAD DATA LOCAL fails while it is off.",
    "max_allowed_packet": "A statement or row that is larger than this is refused.",
    "group_concat_max_len": "GROUP_CONCAT cuts its result at this length.",
    "lock_wait_timeout": "A statement waits this many seconds for a metadata lock.",
    "innodb_autoinc_lock_mode": "At 2, one INSERT may get AUTO_INCREMENT values that are not consecutive.",
    "innodb_strict_mode": "While it is on, a wrong table option or too long a row is an error.",
    "innodb_snapshot_isolation": "While it is on, a write to a row that changed during the transaction fails (1020).",
    "restrict_fk_on_non_standard_key": "While it is on, a new foreign key must refer to a whole unique key.",
}
# How a server behaves that lacks the variable.
_WITHOUT = {
    "innodb_snapshot_isolation": "OFF",
    "restrict_fk_on_non_standard_key": "OFF",
    "character_set_collations": "",
}
# Nothing that worked fails when one of these grows.
_LIMITS = ("max_allowed_packet", "group_concat_max_len")
_HARMLESS_VALUES = {"local_infile": "ON", "innodb_autoinc_lock_mode": "1"}
_LOGIN = "default_authentication_plugin"


def _modes(value: str) -> list[str]:
    """MySQL 8 has no NO_AUTO_CREATE_USER, and always behaves as if it were set."""
    return sorted(set(value.split(",")) - {"NO_AUTO_CREATE_USER", ""})


def _line(default: ChangedDefault) -> str:
    """The one that keeps the old behaviour. Empty if there is none."""
    name, before = default.variable, _WITHOUT.get(default.variable) if default.before == ABSENT else default.before
    if before is None or default.after == ABSENT or default.refused:
        return ""
    if name == "log_bin":
        return "skip_log_bin" if before == "OFF" else name
    return str(Option(name, ",".join(_modes(before)) if name == "sql_mode" else before))


def _change(default: ChangedDefault) -> str:
    after = default.after or "empty"
    if default.before == ABSENT:
        return f"{default.variable} is new, and is {after} by default."
    return f"The default of {default.variable} changes from {default.before or 'empty'} to {after}."


def _finding(cause: str, defaults: list[ChangedDefault], error: str, remedy: str) -> Finding:
    subjects = [f"option {default.variable}" for default in defaults]
    return Finding(kind="option", cause=cause, subjects=subjects, blocks=False, error=plain(error), remedy=remedy)


def _of_behaviour(defaults: list[ChangedDefault], engine: str) -> Finding:
    name, lines = defaults[0].variable, [_line(default) for default in defaults]
    remedy = f"To keep the old behaviour, add {listing(f'`{line}`' for line in lines)} under [mysqld]."
    if not all(lines):
        remedy = f"{engine} does not take the old value. Set {defaults[-1].variable} to the nearest one that it has."
    return _finding(f"default of {name}", defaults, " ".join([*map(_change, defaults), _EFFECTS[name]]), remedy)


def _of_login(default: ChangedDefault, engine: str) -> Iterator[Finding]:
    """Only the accounts themselves could show that a plugin is in use, so this does not block."""
    old, is_mariadb = default.before, engine.startswith("mariadb")
    if old == ABSENT or (old == "mysql_native_password") == is_mariadb:
        return
    new = "mysql_native_password" if is_mariadb else "caching_sha2_password"
    error = f"New accounts get the plugin {new}, and no longer {old}."
    if default.after == ABSENT:
        error += f" With its defaults, {engine} does not let accounts with {old} log in."
        remedy = (
            f"List them with SELECT user, host FROM mysql.user WHERE plugin = '{old}', and run "
            f"ALTER USER name IDENTIFIED WITH {new} BY 'password' for each."
        )
    else:
        error += " Old client libraries cannot log in with it."
        remedy = f"Update the client libraries, or add `{_LOGIN} = {old}` under [mysqld]."
    yield _finding(f"default of {_LOGIN}", [default], error, remedy).changed(kind="account")


def _matters(default: ChangedDefault) -> bool:
    if default.variable == "sql_mode":
        return _modes(default.before) != _modes(default.after)
    if ABSENT in (default.before, default.after):
        return default.after != ABSENT and default.variable in _WITHOUT
    if default.variable in _LIMITS and (default.before + default.after).isdecimal():
        return int(default.after) < int(default.before)
    return default.variable not in OF_THE_BUILD and _HARMLESS_VALUES.get(default.variable) != default.after


def _as_before(default: ChangedDefault, review: OptionReview) -> ChangedDefault:
    """MySQL 8 has no such variable, but its utf8mb4 has another collation than that of an older MariaDB."""
    collations = (other for other in review.defaults if other.variable == "collation_server" and not other.refused)
    is_0900 = any("_0900_" in collation.before for collation in collations)
    if default.variable == "character_set_collations" and default.before == ABSENT and is_0900:
        return default.changed(before="utf8mb4=utf8mb4_0900_ai_ci")
    return default


def of_defaults(review: OptionReview) -> Iterator[Finding]:
    """One finding for each effect on the application, and one for all that bear only on speed."""
    by_effect: dict[str, list[ChangedDefault]] = {}
    for default in review.defaults:
        if default.variable == _LOGIN:
            yield from _of_login(default, review.engine)
        elif default.important and _matters(default):
            by_effect.setdefault(_EFFECTS.get(default.variable, ""), []).append(_as_before(default, review))
    tuning = [default for default in by_effect.pop("", []) if default.before]
    yield from (_of_behaviour(defaults, review.engine) for defaults in by_effect.values())
    if lines := [f"`{line}`" for line in map(_line, tuning) if line]:
        names = listing((default.variable for default in tuning), len(tuning))
        remedy = f"If the new server is slower, try the old values under [mysqld]: {listing(lines, len(lines))}."
        yield _finding("defaults for speed", tuning, f"Defaults that bear on speed change: {names}.", remedy)
