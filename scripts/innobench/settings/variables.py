"""Telling a real difference between two servers' variables from one of place, identity or spelling."""

import re

from innobench.settings.options import on_or_off
from innobench.util.units import switch

_PLACE_OR_IDENTITY = re.compile(
    r"(?:^|_)(?:dir|directory|directories|dirs|path|file|filename|basename|socket|port|address|uuid|uid|id)$"
    r"|dir$|^(?:hostname|timestamp|relay_log|log_error|secure_file_priv|license|innodb_version|last_gtid)$"
    r"|^(?:relay_log|log_bin)_index$|^version|^rand_seed|^report_|(?:^|_)ssl_(?:ca|cert|key)$"
    r"|^wsrep_(?:node|cluster_name|start_position)"
    r"|^gtid_(?:executed|purged|owned|\w+_pos|binlog_state)$|^(?:error|warning)_count$"
)


def plain_value(value: str) -> str:
    """Without the differences of spelling between engines."""
    if value.isalpha() and (on := switch(value)) is not None:
        return on_or_off(on)
    return re.sub(r"^(\d+)\.0+$", r"\1", value).replace("utf8mb3", "utf8") or "(empty)"


def is_incidental(name: str, value: str) -> bool:
    """Whether it says where a server lives or which one it is, and not how it works."""
    return bool(_PLACE_OR_IDENTITY.search(name)) or value.startswith("/")
