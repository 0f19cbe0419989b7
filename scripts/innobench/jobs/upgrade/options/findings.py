"""What a review of the options means for the move. It needs no server, so it also reads older campaigns."""

import re
from collections.abc import Iterable, Iterator

from innobench.jobs.upgrade.findings.model import Finding, Kind, plain
from innobench.jobs.upgrade.options.default_findings import of_defaults
from innobench.jobs.upgrade.options.review import OptionChange, OptionReview
from innobench.model.engine import release_of
from innobench.privacy import HIDDEN
from innobench.settings.option_file import lines_of
from innobench.settings.options import Option
from innobench.util.text import listing

_NATIVE, _SHA2 = "mysql_native_password", "caching_sha2_password"
_WRITTEN = "The my.cnf that `upgrade` writes"
_FIND_ACCOUNTS = "List them with SELECT user, host FROM mysql.user WHERE plugin = '{}'."
_PLUGINS_GONE = re.compile(r"has no plugin ([\w, -]+)\.")
_MODES_GONE = re.compile(r"has no ([\w, ]+)\.")
# Packages load these, and no application knows of them.
_UNNEEDED_PLUGIN = re.compile(r"provider_\w+|(mysql_)?clone")
_BUILT_INTO_MARIADB = re.compile(r"semisync_\w+|auth_socket")
_ANY_PLUGIN = "Install the new engine's plugin for that job, or check that nothing needs it."
_INSTEAD_OF_PLUGIN = {
    r"keyring_(file|encrypted_file|oci|vault)": "Move its keys to the component that replaces it, with the option "
    "--keyring-migration-to-component, before the upgrade. Encrypted tables cannot be read without them.",
    r"authentication_fido": "Give its accounts the plugin authentication_webauthn with ALTER USER.",
    r"audit_log(_filter)?": "Set up the new engine's own auditing, and run UNINSTALL PLUGIN before an upgrade in "
    "place. On Percona Server that is the component audit_log_filter, which has other options.",
    r"data_masking": "Use the new engine's component for masking. On Percona Server, run INSTALL COMPONENT "
    "'file://component_masking_functions'.",
}
# These change only GRANT, or the text of SHOW CREATE TABLE.
_HARMLESS_MODE = re.compile(r"NO_AUTO_CREATE_USER|NO_(FIELD|KEY|TABLE)_OPTIONS", re.IGNORECASE)
# Options that an application relies on unless they are off, and what to do without them.
_NEEDED = {
    r"lower_case_table_names": "Set it before the new data directory is made, since it cannot be changed later. If "
    "the server cannot take the value, spell each table's name the same way in the schema and in every query.",
    r"character_set_server|collation_server|default_time_zone|default_storage_engine|(transaction|tx)_isolation"
    r"|sql_mode|innodb_page_size": "Choose the nearest value that the new server takes, and test the application.",
    r"innodb_locks_unsafe_for_binlog": "Set transaction_isolation = READ-COMMITTED, which also takes no gap locks.",
    r"wsrep_on|group_replication_group_name": "Plan a new cluster with what the new engine offers, such "
    "as Group Replication on MySQL or Galera on MariaDB, and load it from a dump.",
    r"innodb_encrypt_(tables|log)|encrypt_binlog|binlog_encryption|default_table_encryption"
    r"|innodb_(redo_log|undo_log|sys_tablespace|temp_tablespace)_encrypt|innodb_encrypt_online_alter_logs"
    r"|encrypt_tmp_files": "Set up the new engine's own key store and encryption before you load data.",
    r"proxy_protocol_networks": "Turn the PROXY protocol off in your proxy. The server then sees the proxy's address "
    "and not the client's, so change the hosts of the accounts to match.",
}


def _finding(kind: Kind, cause: str, option: Option, error: str, remedy: str, *, blocks: bool) -> Finding:
    subjects = [f"option {option.variable}"]
    return Finding(kind=kind, cause=cause, subjects=subjects, blocks=blocks, error=plain(error), remedy=remedy)


def _said(change: OptionChange) -> str:
    return f"Your {change.file or 'my.cnf'} has `{change.option}`."


def _login_plugins(option: Option) -> list[str]:
    """Those that the line shows to be in use."""
    match option.variable:
        case "default_authentication_plugin" | "authentication_policy" if HIDDEN not in option.asked:
            return re.findall(r"\w+", option.asked.lower())
        case "mysql_native_password" if not option.is_off:
            return [_NATIVE]
    return []


def _has_sha2_library(engine: str) -> bool:
    """Whether a MariaDB can load caching_sha2_password."""
    release = release_of(engine.removeprefix("mariadb-"))
    return release >= {(11, 4): (11, 4, 9), (11, 8): (11, 8, 4)}.get(release[:2], (12, 1))


def _of_login(change: OptionChange, option: Option, plugin: str, engine: str) -> Finding | None:
    cause, accounts = f"plugin {plugin}", _FIND_ACCOUNTS.format(plugin)
    is_mariadb = engine.startswith("mariadb")
    other = _NATIVE if is_mariadb else _SHA2
    alter = f"ALTER USER name IDENTIFIED WITH {other} BY 'password'"
    if f"{_NATIVE} = ON" in change.becomes and plugin == _NATIVE:
        error = f"{_said(change)} {engine} has that plugin switched off, so its accounts cannot log in (error 1524)."
        remedy = (
            f"{_WRITTEN} switches it on and keeps those accounts working, with `{change.becomes}`. Install that file. "
            f"MySQL 9 has no such plugin, so move the accounts later with {alter}. {accounts}"
        )
        return _finding("account", cause, option, error, remedy, blocks=False)
    # Where the file switches the plugin on itself, the line is dropped and no more.
    if plugin in (other, *re.findall(r"\w+", change.becomes)) or "unless it is asked for" in change.reason:
        return None
    lacks = "does not load" if is_mariadb else "does not have"
    error = f"{_said(change)} {engine} {lacks} the plugin {plugin}, so the accounts that use it cannot log in."
    remedy = f"Before the move, run {alter} for each such account, and check that its clients can log in. {accounts}"
    if is_mariadb and plugin == _SHA2 and _has_sha2_library(engine):
        remedy = f"Add `plugin_load_add = auth_mysql_sha2` under [mysqld], which loads that plugin. {accounts}"
    return _finding("account", cause, option, error, remedy, blocks=True)


def _of_plugins(change: OptionChange, option: Option, engine: str) -> Iterator[Finding]:
    gone = _PLUGINS_GONE.search(change.reason)
    for name in gone[1].split(", ") if gone else []:
        if not (
            _UNNEEDED_PLUGIN.fullmatch(name) or (engine.startswith("mariadb") and _BUILT_INTO_MARIADB.fullmatch(name))
        ):
            known = (advice for pattern, advice in _INSTEAD_OF_PLUGIN.items() if re.fullmatch(pattern, name))
            remedy = _ANY_PLUGIN if engine.startswith("mariadb") else next(known, _ANY_PLUGIN)
            error = f"{_said(change)} {engine} has no plugin {name}."
            remedy += f" {_WRITTEN} does not load {name}."
            yield _finding("option", f"plugin {name}", option, error, remedy, blocks=True)


def _loss(change: OptionChange, option: Option) -> str:
    """What to do about a line whose effect the application loses. Empty if it loses none."""
    if option.variable == "sql_mode" and change.action == "translated":
        gone = _MODES_GONE.search(change.reason)
        modes = [mode for mode in (gone[1].split(", ") if gone else []) if not _HARMLESS_MODE.fullmatch(mode)]
        advice = (
            f"Rewrite the statements that rely on {listing(modes)}. The modes ANSI_QUOTES, PIPES_AS_CONCAT and "
            "IGNORE_SPACE keep a part of what the modes for other databases did."
        )
        return advice if modes else ""
    is_lost = change.action == "dropped" and "takes its place" not in change.reason
    if not (is_lost or (change.action == "clamped" and option.variable == "lower_case_table_names")):
        return ""
    if option.is_off and option.variable != "lower_case_table_names":
        return ""
    return next((advice for pattern, advice in _NEEDED.items() if re.fullmatch(pattern, option.variable)), "")


def _of_line(change: OptionChange, option: Option) -> Finding:
    if change.action == "translated":
        remedy = f"Write `{change.becomes}` in its place. {_WRITTEN} has that already."
    elif change.action == "clamped":
        remedy = f"Set {option.variable} = {change.becomes} if that value will do."
    elif "starts with it" in change.reason:
        remedy = "Remove the line, or correct its value."
    else:
        remedy = f"Remove the line. {_WRITTEN} does not have it."
    if change.file:
        remedy = f"Run RESET PERSIST {option.variable} before the upgrade."
        remedy += f" {_WRITTEN} has `{change.becomes}` in its place." if change.action == "translated" else ""
    loss, error = _loss(change, option), f"{_said(change)} {change.reason}"
    return _finding("option", f"option {option.variable}", option, error, loss or remedy, blocks=bool(loss))


def _of_change(change: OptionChange, engine: str) -> list[Finding]:
    # The header of a group is no option, and stands for itself.
    option = lines_of(change.option)[0].option or Option(change.option)
    logins = (_of_login(change, option, plugin, engine) for plugin in _login_plugins(option))
    return [*filter(None, logins), *_of_plugins(change, option, engine)] or [_of_line(change, option)]


def _one_for_each_plugin(findings: Iterable[Finding]) -> list[Finding]:
    """The line that loads a plugin and the lines of its options have one cause."""
    merged: dict[object, Finding] = {}
    for place, finding in enumerate(findings):
        key = finding.cause if finding.kind == "option" and finding.cause.startswith("plugin ") else place
        first = merged.setdefault(key, finding)
        merged[key] = first.changed(subjects=list(dict.fromkeys([*first.subjects, *finding.subjects])))
    return list(merged.values())


def of_review(review: OptionReview) -> list[Finding]:
    """A line that fares the same on the current engine is no matter of the move, and nor is this host's limit."""
    if review.stays:
        return []
    changes = [
        change
        for change in review.changes
        if change.action != "set aside" and not change.already and "This host's limit" not in change.reason
    ]
    found = (finding for change in changes for finding in _of_change(change, review.engine))
    return [*_one_for_each_plugin(found), *of_defaults(review)]
