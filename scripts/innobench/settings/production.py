"""Taking a production my.cnf as it is: which lines a benchmark's server must do without, and why."""

import re
from dataclasses import dataclass, replace

from innobench.privacy.options import is_harmless, is_secret
from innobench.settings.includes import ON_INCLUDES, notes_on_includes
from innobench.settings.option_file import REMARK, FileLine, check_file, lines_of, refuse_lines
from innobench.settings.options import FILE, OWNED, Option, libraries, objection_to
from innobench.util.errors import InputError
from innobench.util.text import printable

SET_ASIDE = f"{REMARK}set aside "

_LOCATION, _IDENTITY, _REPLICATION, _TLS = "location", "identity", "replication", "TLS files and ciphers"
_ACCOUNTS, _ENCRYPTION, _AUDIT = "accounts and passwords", "keys and encryption", "auditing"
_POLICY, _LOG, _START = "would stop or change the load", "the error log", "start-up and code"
_PERHAPS_SECRET = "text that may be secret; if it bears on speed, give it with --my-cnf"

# These patterns are matched against the names of options, and of plugin files.
_ALWAYS = {
    _REPLICATION: r"(master|source)_(host|user|password|port|connect_retry|info_file|ssl.*)|replicate_.*|wsrep.*"
    r"|relay_log(_index|_info_file)?|(rpl_)?semi_?sync.*|group_replication.*|init_(slave|replica)|ndb_.*|pxc_.*",
    _IDENTITY: r"user|server_uuid|report_.*|gtid_domain_id|version(_comment|_suffix)?",
    _TLS: r"(admin_)?(ssl_.*|tls_ciphersuites)|require_secure_transport|auto_generate_certs",
    _ACCOUNTS: r"validate_password.*|(simple_password|password_reuse)_check.*|cracklib.*|password_.*|old_passwords"
    r"|default_(password_lifetime|authentication_plugin)|auth(entication)?_.*|(caching_sha2|sha256)_password.*|pam_.*"
    r"|connection_control.*|mandatory_roles|grant_tables|proxy_protocol_networks|unix_socket|gssapi.*|mysql_no_login",
    _ENCRYPTION: r"keyring.*|\w+_key_management.*|(\w+_)?encrypt(ion)?(_\w+)?",
    _AUDIT: r"(server_)?audit(_.*)?|(mysql_)?firewall.*",
    _LOG: r"log_error(_services|_suppression_list)?|(log_)?syslog.*|console",
    _LOCATION: r"(?!aria_sync_log_dir)\w*(dir|_directory|_directories)"
    r"|(slow_query_log|log_slow_query|general_log|pid)_file|log_bin_index"
    r"|(admin_|extra_)?(port|address)|bind_address|socket|mysqlx_.*|networking|named_pipe|shared_memory.*"
    r"|language|log_(basename|tc|ddl_recovery)|secure_file_priv|chroot",
    # Debian's packages load every compression library, and insist on each.
    "plugins of a package": r"provider_\w+|(mysql_)?clone(_.*)?",
}
_UNLESS_OFF = {
    _POLICY: r"(super_|innodb_|transaction_|tx_)?read_only|offline_mode|innodb_force_recovery|sql_safe_updates"
    r"|max_(execution|statement)_time|sql_select_limit|max_join_size|idle_(\w+_)?transaction_timeout"
    r"|(innodb_)?kill_idle_transaction|completion_type",
    _TLS: r"ssl",
    _LOCATION: r"mysqlx|name_resolve",
}
_OFFSET = re.compile(r"[+-]\d{1,2}:\d\d|system", re.IGNORECASE)


@dataclass(frozen=True)
class Aside:
    """Why a line is not passed on as it is. `instead` keeps what it does, without the place or the identity."""

    reason: str
    instead: Option | None = None


def _topic(name: str, topics: dict[str, str]) -> str | None:
    return next((topic for topic, pattern in topics.items() if re.fullmatch(pattern, name)), None)


def _plugins(option: Option) -> Aside | None:
    reasons = {
        name: _LOCATION if "/" in name else _topic(name, _ALWAYS) or _topic(name, _UNLESS_OFF)
        for name in libraries(option)
    }
    if not (reason := next(filter(None, reasons.values()), None)):
        return None
    kept = ";".join(f"{name}.so" for name, why in reasons.items() if not why)
    return Aside(reason, replace(option, value=kept) if kept else None)


def _by_value(option: Option) -> Aside | None:
    value = option.value or ""
    match option.variable:
        case "log_bin" if not is_harmless("log_bin", value):
            return Aside(_LOCATION, replace(option, value="binlog"))
        case "innodb_data_file_path" | "innodb_temp_data_file_path" if "/" in value:
            files = ";".join(part.rpartition("/")[2] for part in value.split(";"))
            return Aside(_LOCATION, None if value.endswith("raw") else replace(option, value=files))
        case "server_id" if value != "1":
            # MySQL 5.7 keeps no binary log without one.
            return Aside(_IDENTITY, replace(option, value="1"))
        case "binlog_do_db":
            # It names a database of production's, so nothing would be logged.
            return Aside(_REPLICATION)
        case "autocommit" if option.is_off:
            return Aside(_POLICY)
        case "log_error_verbosity" | "log_warnings" if option.is_off or str(option).endswith("verbosity = 1"):
            return Aside(_LOG)
        case "default_time_zone" if not _OFFSET.fullmatch(value):
            is_utc = value.upper().removeprefix("ETC/") in ("UTC", "GMT")
            return Aside("needs time zone tables", replace(option, value="+00:00") if is_utc else None)
    return _plugins(option)


def set_aside(option: Option) -> Aside | None:
    """None for a line that the server gets as it is."""
    name = option.variable
    if topic := _topic(name, _ALWAYS) or (None if option.is_off else _topic(name, _UNLESS_OFF)):
        return Aside(topic)
    if aside := _by_value(option):
        return Aside(aside.reason) if aside.instead and objection_to(aside.instead) else aside
    if name.endswith(("_file", "_filename")) and "/" in option.asked:
        return Aside(_LOCATION)
    if not is_secret(name) and (objection := objection_to(option)):
        return Aside(_START if name in OWNED else _LOCATION if "/" in option.asked else objection)
    return None if is_harmless(name, option.value or "") and not objection_to(option) else Aside(_PERHAPS_SECRET)


def says_where(name: str) -> bool:
    """Whether an option says where a server lives, or which one it is."""
    return _topic(name, _ALWAYS) in (_LOCATION, _IDENTITY, _TLS, _LOG)


def check_form(lines: list[FileLine]) -> None:
    """Refuse what no server could read, and a file that is not a server's."""
    refuse_lines({line: line.problem for line in lines})
    if not any(line.for_a_server and (line.option or line.text.startswith(REMARK)) for line in lines):
        includes = notes_on_includes("\n".join(line.text for line in lines))
        raise InputError("the my.cnf has no options under [mysqld]", *includes, "Check that it is the right file.")


def implied_character_set(line: FileLine, lines: list[FileLine]) -> list[Option]:
    """A collation alone fits only a build whose default character set is that of production's."""
    stated = any(one.option and one.option.variable == "character_set_server" for one in lines if one.for_a_server)
    if stated or not line.option or line.option.variable != "collation_server":
        return []
    return [Option("character_set_server", line.option.asked.partition("_")[0], FILE)]


def _adopted(line: FileLine, lines: list[FileLine]) -> list[str]:
    if line.is_directive:
        return [f"{SET_ASIDE}{printable(line.written)} (a stored suite reads no other file)"]
    if line.text.startswith((SET_ASIDE, *ON_INCLUDES)):
        # A stored file may name a plugin with its folder.
        return [re.sub(r"[^\s;=]*/", "", line.text) if " = " in line.text else line.text]
    if not (line.option and line.for_a_server):
        return [f"[{line.group}]"] if line.opens_group and line.for_a_server else []
    if not (aside := set_aside(line.option)):
        return [*map(str, implied_character_set(line, lines)), line.written]
    plugins = ";".join(name.rpartition("/")[2] for name in libraries(line.option))
    remark = f"{SET_ASIDE}{printable(line.option.name + (plugins and f' = {plugins}'))[:100]} ({aside.reason})"
    return [remark, str(aside.instead)] if aside.instead else [remark]


def adopt(text: str) -> str:
    """The text that a contender runs with, and all that is stored of the file.

    It has no comment of the user's, and no other program's group. A line that is set aside leaves only its name.
    """
    check_form(lines := lines_of(text))
    kept = [part for line in lines for part in _adopted(line, lines)]
    if all(part.startswith("[") for part in kept):
        kept.append(f"{REMARK}no option is left for this engine")
    check_file(adopted := "".join(f"{part}\n" for part in kept))
    return adopted
