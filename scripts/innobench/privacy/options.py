"""Which values of a server's options and variables say how it works, and so hold no secret, place or identity."""

import re
from collections.abc import Mapping

from innobench.privacy import HIDDEN
from innobench.util.units import switch

_STATES = ("", "default", "null", "none", "disabled", "force", "force_plus_permanent")
_NUMBER = re.compile(r"[-+]?\d{1,20}(?:\.\d{1,20})?(?:e[-+]?\d+)? ?(?:[kmgtpe]i?b?)?", re.IGNORECASE | re.ASCII)
# A number is let through under any name but these, and those of an identity.
_SECRET = re.compile(r"secret|(?:pass(?:word|wd|phrase|code)?\d?|pwd?|token|credentials?|auth|key|salt|pin)$")
# These count statements and reads, whatever their names end in.
_COUNTERS = ("com_", "handler_")
_IDENTITY = re.compile(r"(?:_user|host|hostname|address)$")
_PLACE = re.compile(
    r"(?:dirs?|director(?:y|ies)|path|file|filename|basename|(?:log|bin)_index|socket|address|host|hostname|url|uri|uu?id|_user)$"
)
# Text is let through under these names only.
_TAKES_WORDS = re.compile(
    r"(?:innodb|aria|myisam|rocksdb|tokudb|mhnsw|optimizer|performance_schema|binlog|thread|query_cache|table|key_cache"
    r"|character_set|collation|sql|transaction|tx|session_track|internal_tmp|log_slow|slow_query_log|lc|ft|max|min|net"
    r"|system_versioning|column_compression|histogram|have|version|rpl_semi_sync|com|handler|ssl_cipher|tls|sync)_\w+"
    r"|\w+_(?:size|timeout|limit|threads|connections|cache|count|instances|length|capacity|time|days|seconds|buffer"
    r"|mode|formats?|algorithms?|method|engines?|collation|character_set|verbosity|repository|type|conversions)"
    r"|(?:default_|system_)?time_zone|(?:early_)?plugin_(?:load|load_add|maturity)|(?:admin_)?tls_version"
    r"|log_(?:output|timestamps|bin_compress|disabled_statements|warnings)|default_(?:authentication_plugin|regex_flags"
    r"|collation_for_utf8mb4)|authentication_policy|concurrent_insert|delay_key_write|enforce_gtid_consistency"
    r"|event_scheduler|use_stat_tables|old_alter_table|resultset_metadata|terminology_use_previous|back_log|upgrade"
    r"|group_replication_consistency|secure_timestamp|tc_heuristic_recover|ssl_cipher|ssl_version|version|license"
    r"|log_error_(?:services|suppression_list)|(?:slave|replica)_(?:skip|transaction_retry)_errors|current_tls_version"
    r"|wsrep_(?:debug|certification_rules|patch_version|trx_fragment_unit|cluster_status|sr_store)"
    r"|replicate_events_marked_for_skip"
)
# A word or a list of them. Anything else may be a comment that its writer began with another sign than `#`.
_WORDS = re.compile(r"[\w.%/*:+-]*+(?: ?+[,=] ?+[\w.%/*:+-]*+)*+|\W+")
_WITH_SEMICOLONS = re.compile(r"\w*plugin_load\w*|\w+_data_file_path")
_WITH_SLASHES = re.compile(r"performance_schema_instrument|\w*time_zone|\w+_format|ft_boolean_syntax|version_\w+")
# These give the sizes of InnoDB's files beside their names.
_FILE_SIZES = ("innodb_data_file_path", "innodb_temp_data_file_path")
_MISLEADING_NAMES = ("max_seeks_for_key", "aria_sync_log_dir")
_ARGUMENT = re.compile(
    r"""(?<!\S)(--[\w-]+=|--[\w-]*(?:password|user) (?!-)|[A-Z][A-Z0-9_]+=)("[^"\n]*"|'[^'\n]*'|\S+)"""
)
_OF_SYSBENCH = ("rand_type", "db_driver", "test", "oltp_dist_type")
_LOGIN = re.compile(r"""((?<!\S)-[hpu] ?(?![-\s])|://(?=\S+@)|\bfor user )(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+""")


def is_secret(name: str) -> bool:
    """By its name alone. This only narrows what the other rules let through."""
    return bool(_SECRET.search(name)) and name not in _MISLEADING_NAMES


def is_harmless(name: str, value: str) -> bool:
    """Of a value that a user wrote. `name` is in lower case, with underscores and without a prefix such as `loose_`."""
    words = value.replace(";", ",") if _WITH_SEMICOLONS.fullmatch(name) else value
    return bool(_WORDS.fullmatch(words) or _NUMBER.fullmatch(value)) and _says_how_it_works(name, value)


def _says_how_it_works(name: str, value: str) -> bool:
    if switch(value) is not None or value.lower() in _STATES or (name, value) == ("log_bin", "binlog"):
        return True
    if _NUMBER.fullmatch(value):
        return name.startswith(_COUNTERS) or not (is_secret(name) or _IDENTITY.search(name))
    if is_secret(name):
        return False
    if "@" in value or ("/" in value and not _WITH_SLASHES.fullmatch(name)):
        return False
    return name in (*_FILE_SIZES, *_MISLEADING_NAMES) or bool(_TAKES_WORDS.fullmatch(name) and not _PLACE.search(name))


def harmless_values(table: Mapping[str, str]) -> dict[str, str]:
    """Of a server's variables or status. A hidden path still begins with a slash, which tells that it is a place."""

    def shown(name: str, value: str) -> str:
        is_port = name.rpartition("_")[2] == "port" and value not in ("", "0")
        if _says_how_it_works(name, value.strip()) and not is_port:
            return value
        return f"/{HIDDEN}" if value[:1] == "/" else HIDDEN

    return {name: shown(name, value) for name, value in table.items()}


def masked_line(line: str, *, hide: bool = False) -> str:
    """`name = value`, as a my.cnf has it. With `hide`, even a harmless value is left out."""
    name, equals, value = line.partition("=")
    variable = re.sub(r"^(?:loose_)+", "", name.strip().lower().replace("-", "_"))
    shown = not hide and not variable.endswith(("port", "_id")) and is_harmless(variable, value.strip().strip("\"'"))
    return line if shown or not equals else f"{name.rstrip()} = {HIDDEN}"


def without_logins(text: str) -> str:
    """For a log that may hold the command lines which made it."""

    def masked(found: re.Match[str]) -> str:
        name = found[1].strip("-= ").lower().replace("-", "_")
        return found[0] if is_harmless(name, found[2]) or name in _OF_SYSBENCH else f"{found[1]}{HIDDEN}"

    # Nearly all of its lines are figures, and are passed over quickly.
    return "\n".join(
        _LOGIN.sub(rf"\1{HIDDEN}", _ARGUMENT.sub(masked, line)) if "-" in line or "=" in line or "@" in line else line
        for line in text.split("\n")
    )
