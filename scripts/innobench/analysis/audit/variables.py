"""Differing server variables that no setting covers."""

from innobench.analysis.audit.evidence import Group, by_contender, differ
from innobench.analysis.audit.model import OtherVariable
from innobench.results.reader import Campaign
from innobench.settings.known import SETTINGS
from innobench.settings.options import POOL_SIZE
from innobench.settings.variables import is_incidental, plain_value

_COVERED = {POOL_SIZE, *(option for setting in SETTINGS.values() for option in setting.options)}


def other_variables(campaign: Campaign, groups: list[Group]) -> list[OtherVariable]:
    """InnoDB's come first. A variable that an engine lacks is no difference in itself."""
    found: dict[str, OtherVariable] = {}
    for group in groups:
        # One start of each contender speaks for it: repeats have the same my.cnf.
        tables = {witness.start.contender: witness.seen.variables for witness in group}
        for name in set().union(*tables.values()) - _COVERED - found.keys():
            shown = [(contender, table[name]) for contender, table in tables.items() if name in table]
            if not differ(shown) or any(is_incidental(name, value) for _, value in shown):
                continue
            if differ(pairs := [(contender, plain_value(value)) for contender, value in shown]):
                found[name] = OtherVariable(name=name, values=by_contender(campaign, pairs))
    return [found[name] for name in sorted(found, key=lambda name: (not name.startswith("innodb"), name))]
