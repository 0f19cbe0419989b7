"""Did a server take one line of my.cnf as it was written?"""

import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import Literal

from innobench.model.cell import Mismatch
from innobench.privacy import HIDDEN
from innobench.settings.model import Observation
from innobench.settings.options import Option, libraries, on_or_off
from innobench.util.units import exact_size, parse_size, switch

_Kind = Literal["ignored", "clamped", "rounded", "differs", "rejected"]

NO_SUCH_OPTION = "none; the server has no such option"
# Options that the manuals document as having no variable. The error log is their only evidence.
_START_UP_ONLY = re.compile(
    r"ssl|mysqlx|innodb|host_cache|symbolic_links|external_locking|character_set_client_handshake|log_short_format"
    r"|(?:early_)?plugin_load(?:_add)?|performance_schema_(?:instrument|consumer_\w+)|(?:slave|replica)_start"
    r"|(?:binlog|replicate)_(?:wild_)?(?:do|ignore|rewrite)_(?:db|table)|innodb_status_file|stack_trace|sysdate_is_now"
    r"|ansi|new|temp_pool|safe_user_create|old_style_user_limits|(?:master|source)_retry_count|log_raw|log_isam|gdb"
    r"|allow_suspicious_udfs|show_(?:slave|replica)_auth_info|silent_startup|archive|blackhole|federated|partition"
    r"|feedback|mysql_native_password|ndbcluster|core_file|log_tc_size|admin_ssl|upgrade|innodb_file_io_threads"
)
_OTHER_NAMES = {
    "transaction_isolation": "tx_isolation",
    "transaction_read_only": "tx_read_only",
    "default_time_zone": "time_zone",
    "memlock": "locked_in_memory",
    # MariaDB takes these old abbreviations, which Debian's files had for years.
    "key_buffer": "key_buffer_size",
    "myisam_recover": "myisam_recover_options",
    "table_cache": "table_open_cache",
    "thread_cache": "thread_cache_size",
}
_SKIPPED_ERRORS = {
    # MariaDB lists every number from 0, and cuts the list short after some hundreds.
    "all": ",".join(map(str, range(100))),
    "ddl_exist_errors": "1007,1008,1050,1051,1054,1060,1061,1068,1091,1146",
}
# Words for several members of a set. A server may show the members in their place.
_SHORTHANDS = {
    "log_slow_verbosity": {
        "minimal": "microtime",
        "standard": "microtime,query_plan",
        "full": "microtime,query_plan,innodb",
    },
    "slow_query_log_use_global_control": {
        "none": "",
        "all": "log_slow_filter,log_slow_rate_limit,log_slow_verbosity,long_query_time,min_examined_row_limit",
    },
    **dict.fromkeys(("slave_skip_errors", "replica_skip_errors"), _SKIPPED_ERRORS),
}
# For these, 0 asks the server to choose.
_SELF_SIZING = ("back_log", "innodb_open_files", "innodb_buffer_pool_instances", "innodb_doublewrite_pages")
_DISMISSED = re.compile(r"was removed|no effect|\bignor(?:ed|ing)|unknown (?:variable|option)|does nothing", re.I)
_TAKEN_FOR_OFF = re.compile("boolean value .* recognized", re.I)
# A loose option with such a value is passed over, and the default may be the very value that was meant.
_BAD_VALUE = re.compile(r"Error while setting value '.*' to ('[\w-]+')")
_UNKNOWN = re.compile("unknown (?:variable|option)", re.I)
_NO_LIBRARY = re.compile(r"Can't open shared library '(?:[^']*/)?([^'/]*?)(?:\.so)?'")
_OF_NO_OPTION = re.compile(r"(?<![\w-])(?:user|host|entry|statement|query|record|tuple)(?![\w-])|@", re.I)
_VALUE = re.compile(r"(=|(?<![\w/])(?=\.?/\w)).*")
_LOG_PREFIX = re.compile(r"^.*?\[(?:Warning|ERROR)\](?: \[[^\]]*\])*\s*(?:/\S+: )?", re.I)


def complaints(error_log: str) -> list[str]:
    """The warnings and errors of a log, without their time stamps."""
    return [line[match.end() :].strip() for line in error_log.splitlines() if (match := _LOG_PREFIX.match(line))]


def on_options(error_log: str) -> list[str]:
    """The lines of a log that `check` reads, without the values, accounts and paths in them."""
    lines = [f"Can't open shared library '{name}.so'" for name in _NO_LIBRARY.findall(error_log)]
    dismissals = filter(_DISMISSED.search, complaints(error_log))
    lines += [_VALUE.sub(rf"\1{HIDDEN}", line) for line in dismissals if not _OF_NO_OPTION.search(line)]
    return [f"[Warning] {line}" for line in lines]


def names(line: str, option: Option) -> bool:
    """Whether a line of the log speaks of this option, in any spelling."""
    text = re.sub(r"(?<=\w)-", "_", line.lower())
    # A name of one word could be plain English, so it counts only where it is marked as a name.
    words = re.findall(r"\w+" if "_" in option.variable else r"(?<=['`-])\w+", text)
    return any(word == option.name or Option(word).variable == option.variable for word in words)


def _is_unknown(option: Option, error_log: str) -> bool:
    """Whether a server that was given this option as a loose one says that it has no such option."""
    return any(_UNKNOWN.match(line) and names(line.partition("=")[0], option) for line in complaints(error_log))


def _number(text: str) -> Fraction | None:
    with suppress(ValueError):
        return Fraction(text) if re.fullmatch(r"-?\d{1,30}(?:\.\d{1,30})?", text) else Fraction(parse_size(text))
    return None


def _parts(text: str) -> set[str]:
    return {part.strip() for part in re.sub(r"utf8mb3", "utf8", text.lower().replace("-", "_")).split(",")}


def same(asked: str, shown: str) -> bool:
    """Whether a variable shows what an option asked for, allowing for the ways in which servers respell values."""
    if _parts(asked) == _parts(shown):
        return True
    number, shown_number = _number(asked), _number(shown)
    if number is not None and shown_number is not None:
        return number in (shown_number, -1)
    if None not in (switch(asked), switch(shown)):
        return switch(asked) == switch(shown)
    if number is not None:
        # An enumeration chosen by its position, which only the server can tell.
        return bool(shown) and switch(shown) is None
    # Sets show more than was named (sql_mode, optimizer_switch), and file names gain their directory.
    return bool(asked) and (_parts(asked) <= _parts(shown) or shown.rstrip("/").endswith("/" + asked.strip("./")))


def _spelled_out(variable: str, asked: str) -> str:
    shorthands = _SHORTHANDS.get(variable, {})
    return ",".join(shorthands.get(part.lower(), part) for part in asked.split(","))


def _shown(option: Option, variables: dict[str, str]) -> tuple[str, str | None]:
    """What was asked of the variable that answers for this option, and what it shows."""
    full_name = option.name.removeprefix("loose_")
    if full_name != option.variable and full_name in variables:
        return option.value or "ON", variables[full_name]
    # The value of log_bin is a file's name, even if that is OFF, and its variable only says whether it is on.
    asked = on_or_off(not option.is_off) if option.variable == "log_bin" else option.asked
    return asked, variables.get(option.variable, variables.get(_OTHER_NAMES.get(option.variable, "")))


def mismatch(option: Option, kind: _Kind, effective: str) -> Mismatch:
    return Mismatch(name=option.variable, kind=kind, requested=option.asked, effective=effective, source=option.source)


def check(option: Option, seen: Observation) -> Mismatch | None:
    """How the server departed from one option, if it did. The fix is left to the caller."""
    asked, shown = _shown(option, seen.variables)
    for line in complaints(seen.error_log):
        if (refused := _BAD_VALUE.search(line)) and names(refused[1], option):
            return mismatch(option, "rejected", f"none; the server says: {line[:200]}")
    if shown is None and option.is_loose and option.is_off:
        return None  # What the build lacks is off.
    if absent := sorted(set(_NO_LIBRARY.findall(seen.error_log)) & set(libraries(option))):
        return mismatch(option, "ignored", f"no effect; this build has no plugin {', '.join(absent)}")
    if shown is None and _is_unknown(option, seen.error_log):
        return mismatch(option, "ignored", NO_SUCH_OPTION)
    for line in complaints(seen.error_log):
        if _DISMISSED.search(line) and names(line, option) and _dismisses(line, option):
            return mismatch(option, "ignored", f"no effect; the server says: {line[:200]}")
        if shown is None and switch(asked) and _TAKEN_FOR_OFF.search(line) and names(line, option):
            return mismatch(option, "differs", "OFF")
    if option.name.startswith(("maximum_", "autoset_")):
        return None
    if shown is None:
        return None if _START_UP_ONLY.fullmatch(option.variable) else mismatch(option, "ignored", "no such variable")
    if same(asked, shown) or same(_spelled_out(option.variable, asked), shown):
        return None
    number, shown_number = _number(asked), _number(shown)
    if number is None or shown_number is None:
        return mismatch(option, "differs", shown or "empty")
    has_more_files = option.variable == "open_files_limit" and shown_number >= number
    if has_more_files or (number == 0 and option.variable in _SELF_SIZING):
        return None
    is_size = min(number, shown_number) >= 1024 and shown_number % 128 == 0
    kind: _Kind = "rounded" if is_size and number / 2 < shown_number < number * 2 else "clamped"
    return mismatch(option, kind, shown if asked[-1].isdigit() else exact_size(int(shown_number)))


def check_all(options: Iterable[Option], seen: Observation) -> list[Mismatch]:
    return [found for option in options if (found := check(option, seen))]


def _dismisses(line: str, option: Option) -> bool:
    """A complaint may go on to name the option that won, or one that it recommends, or be about a grant.

    innodb_dedicated_server gives way to each size that is stated, and holds for the rest. Neither is dismissed by that.
    """
    if "innodb_dedicated_server is ignored for" in line:
        return False
    subject = re.split(r"\b(?:because|since|as|instead|please|used?)\b", line, flags=re.IGNORECASE)[0]
    return names(subject.partition("=")[0] if _UNKNOWN.match(line) else subject, option) and "' entry '" not in line
