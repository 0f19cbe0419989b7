"""Differing server variables that no setting covers."""

from collections.abc import Iterator

from innobench.analysis.audit.evidence import Group, Pairs, Server, by_contender, differ, representatives
from innobench.analysis.audit.model import OtherVariable
from innobench.analysis.audit.no_effect import without_effect
from innobench.privacy import HIDDEN
from innobench.privacy.options import harmless_values
from innobench.results.reader import Campaign
from innobench.settings.known import SETTINGS
from innobench.settings.options import POOL_SIZE
from innobench.settings.variables import is_incidental, plain_value

_COVERED = {POOL_SIZE, *(option for setting in SETTINGS.values() for option in setting.options)}


def _in_use(server: Server) -> dict[str, str]:
    unused = without_effect(server)
    return {name: value for name, value in server.seen.variables.items() if name not in unused}


def _values(groups: list[Group]) -> Iterator[tuple[str, Pairs]]:
    """Each variable with its value on every contender. One that an engine lacks or does not use is no difference."""
    for group in groups:
        tables = {contender: _in_use(server) for contender, server in representatives(group).items()}
        for name in set().union(*tables.values()) - _COVERED:
            shown = [(contender, table[name]) for contender, table in tables.items() if name in table]
            if len(shown) > 1 and not any(is_incidental(name, value) for _, value in shown):
                yield name, shown


def _cannot_tell(name: str, shown: Pairs) -> bool:
    """A hidden value differs from any that would not have been hidden."""
    return any(value == HIDDEN for _, value in shown) and all(
        harmless_values({name: value})[name] == HIDDEN for _, value in shown
    )


def other_variables(campaign: Campaign, groups: list[Group]) -> list[OtherVariable]:
    """InnoDB's come first."""
    found: dict[str, OtherVariable] = {}
    for name, shown in _values(groups):
        if name in found or not differ(shown) or _cannot_tell(name, shown):
            continue
        if differ(pairs := [(contender, plain_value(value)) for contender, value in shown]):
            found[name] = OtherVariable(name=name, values=by_contender(campaign, pairs))
    return [found[name] for name in sorted(found, key=lambda name: (not name.startswith("innodb"), name))]


def not_compared(groups: list[Group]) -> list[str]:
    """The variables whose values are hidden, and so may or may not differ."""
    return sorted({name for name, shown in _values(groups) if _cannot_tell(name, shown)})
