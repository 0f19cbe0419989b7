"""Differing server variables that no setting covers."""

import re

from innobench.analysis.audit.evidence import Group, by_contender, differ
from innobench.analysis.audit.model import OtherVariable
from innobench.results.reader import Campaign
from innobench.settings.known import SETTINGS
from innobench.settings.options import POOL_SIZE

_COVERED = {POOL_SIZE, *(option for setting in SETTINGS.values() for option in setting.options)}
PLACE_OR_IDENTITY = re.compile(
    r"(?:^|_)(?:dir|directory|directories|dirs|path|file|filename|basename|socket|port|address|uuid|uid|id)$"
    r"|dir$|^(?:hostname|timestamp|relay_log|log_error|secure_file_priv|license|innodb_version|last_gtid)$"
    r"|^(?:relay_log|log_bin)_index$|^version|^rand_seed|^wsrep_node|^report_|(?:^|_)ssl_(?:ca|cert|key)$"
    r"|^gtid_(?:executed|purged|owned|\w+_pos|binlog_state)$|^(?:error|warning)_count$"
)
_SWITCHES = {"YES": "ON", "TRUE": "ON", "NO": "OFF", "FALSE": "OFF"}


def plain_value(value: str) -> str:
    """Without the differences of spelling between engines."""
    return _SWITCHES.get(value) or re.sub(r"^(\d+)\.0+$", r"\1", value).replace("utf8mb3", "utf8") or "(empty)"


def other_variables(campaign: Campaign, groups: list[Group]) -> list[OtherVariable]:
    """InnoDB's come first. A variable that an engine lacks is no difference in itself."""
    found: dict[str, OtherVariable] = {}
    for group in groups:
        # One start of each contender speaks for it: repeats have the same my.cnf.
        tables = {witness.start.contender: witness.seen.variables for witness in group}
        for name in set().union(*tables.values()) - _COVERED - found.keys():
            shown = [(contender, table[name]) for contender, table in tables.items() if name in table]
            if not differ(shown) or PLACE_OR_IDENTITY.search(name) or any(v.startswith("/") for _, v in shown):
                continue
            if differ(pairs := [(contender, plain_value(value)) for contender, value in shown]):
                found[name] = OtherVariable(name=name, values=by_contender(campaign, pairs))
    return [found[name] for name in sorted(found, key=lambda name: (not name.startswith("innodb"), name))]
