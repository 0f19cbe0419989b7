"""Taking a production my.cnf as it is: which lines a benchmark's server must do without, and why."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from innobench.privacy.options import is_harmless, is_secret
from innobench.settings.includes import flatten, notes_on_includes, read_my_cnf
from innobench.settings.option_file import Fate, Line, as_one_file, check_file, lines_of, refuse_lines, text_of
from innobench.settings.options import FILE, OWNED, Option, libraries, objection_to
from innobench.util.errors import InputError
from innobench.util.paths import is_file
from innobench.util.text import printable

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


@dataclass(frozen=True)
class Exclusion:
    """Why a line is not passed on as it is. `instead` keeps what it does, without the place or the identity."""

    reason: str
    instead: Option | None = None


def _topic(name: str, topics: dict[str, str]) -> str | None:
    return next((topic for topic, pattern in topics.items() if re.fullmatch(pattern, name)), None)


def _plugins(option: Option) -> Exclusion | None:
    reasons = {
        name: _LOCATION if "/" in name else _topic(name, _ALWAYS) or _topic(name, _UNLESS_OFF)
        for name in libraries(option)
    }
    if not (reason := next(filter(None, reasons.values()), None)):
        return None
    kept = ";".join(f"{name}.so" for name, why in reasons.items() if not why)
    return Exclusion(reason, replace(option, value=kept) if kept else None)


def _by_value(option: Option) -> Exclusion | None:
    value = option.value or ""
    match option.variable:
        case "log_bin" if not is_harmless("log_bin", value):
            return Exclusion(_LOCATION, replace(option, value="binlog"))
        case "innodb_data_file_path" | "innodb_temp_data_file_path" if "/" in value:
            files = ";".join(part.rpartition("/")[2] for part in value.split(";"))
            return Exclusion(_LOCATION, None if value.endswith("raw") else replace(option, value=files))
        case "server_id" if value != "1":
            # MySQL 5.7 keeps no binary log without one.
            return Exclusion(_IDENTITY, replace(option, value="1"))
        case "binlog_do_db":
            # It names a database of production's, so nothing would be logged.
            return Exclusion(_REPLICATION)
        case "autocommit" if option.is_off:
            return Exclusion(_POLICY)
        case "log_error_verbosity" | "log_warnings" if option.is_off or str(option).endswith("verbosity = 1"):
            return Exclusion(_LOG)
    return _plugins(option)


def exclusion_of(option: Option) -> Exclusion | None:
    """None for a line that the server gets as it is."""
    name = option.variable
    if topic := _topic(name, _ALWAYS) or (None if option.is_off else _topic(name, _UNLESS_OFF)):
        return Exclusion(topic)
    if exclusion := _by_value(option):
        return Exclusion(exclusion.reason) if exclusion.instead and objection_to(exclusion.instead) else exclusion
    if name.endswith(("_file", "_filename")) and "/" in option.asked:
        return Exclusion(_LOCATION)
    if not is_secret(name) and (objection := objection_to(option)):
        return Exclusion(_START if name in OWNED else _LOCATION if "/" in option.asked else objection)
    return None if is_harmless(name, option.value or "") and not objection_to(option) else Exclusion(_PERHAPS_SECRET)


def says_where(name: str) -> bool:
    """Whether an option says where a server lives, or which one it is."""
    return _topic(name, _ALWAYS) in (_LOCATION, _IDENTITY, _TLS, _LOG)


def check_form(lines: list[Line]) -> None:
    """Refuse what no server could read, and a file that is not a server's."""
    refuse_lines(lines)
    if not any(line.for_a_server and (line.option or line.fate is not Fate.KEPT) for line in lines):
        includes = notes_on_includes(lines)
        raise InputError("the my.cnf has no options under [mysqld]", *includes, "Check that it is the right file.")


def character_set_of(collation: str) -> Option:
    """A collation alone fits only a build whose default character set is that of production's."""
    return Option("character_set_server", collation.partition("_")[0], FILE)


def _adopted(line: Line, stated: set[str]) -> Iterator[Line]:
    if line.is_directive:
        yield line.becomes(printable(line.written), Fate.SET_ASIDE, "a stored suite reads no other file")
    elif line.fate is Fate.SET_ASIDE and " = " in line.text:
        # A stored file may name a plugin with its folder.
        yield replace(line, text=re.sub(r"[^\s;=]*/", "", line.text))
    elif line.fate in (Fate.SET_ASIDE, Fate.PASTED, Fate.ABSENT):
        yield line
    elif line.for_a_server and line.opens_group:
        yield line.becomes(f"[{line.group}]")
    elif line.for_a_server and (option := line.option):
        if exclusion := exclusion_of(option):
            plugins = ";".join(name.rpartition("/")[2] for name in libraries(option))
            name = printable(option.name + (plugins and f" = {plugins}"))[:100]
            yield line.becomes(name, Fate.SET_ASIDE, exclusion.reason)
            if exclusion.instead:
                yield line.becomes(exclusion.instead)
            return
        if option.variable == "collation_server" and "character_set_server" not in stated:
            yield line.becomes(character_set_of(option.asked))
        yield line.becomes(line.written)


def adopt_lines(lines: list[Line]) -> list[Line]:
    """The lines that a contender runs with, and all that is stored of the file.

    They have no comment of the user's, and no other program's group. A line that is set aside leaves only its name.
    """
    check_form(lines)
    stated = {line.option.variable for line in lines if line.option and line.for_a_server}
    adopted = [new for line in lines for new in _adopted(line, stated)]
    if all(line.opens_group for line in adopted):
        adopted.append(Line("no option is left for this engine", Fate.NOTE))
    check_file(adopted := as_one_file(adopted))
    return adopted


def adopt(text: str) -> str:
    """The same for a text, such as the one that a campaign stores."""
    return text_of(adopt_lines(lines_of(text)))


@cache
def _drafts() -> tempfile.TemporaryDirectory[str]:
    """Lasts as long as the process."""
    return tempfile.TemporaryDirectory(prefix="innobench-")


def as_stored(path: Path, *, includes: bool) -> Path:
    """The copy that a campaign keeps: a file of the same name that needs no other, with only the adopted lines."""
    if not is_file(path):
        return path
    text = text_of(adopt_lines(flatten(path) if includes else lines_of(read_my_cnf(path))))
    if text.encode() == path.read_bytes():
        return path
    copy = Path(tempfile.mkdtemp(dir=_drafts().name), path.name)
    copy.write_text(text, encoding="utf-8")
    return copy
