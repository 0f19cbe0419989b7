"""The stored facts about each server start, grouped by what is compared with what."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from innobench.model.cell import Start
from innobench.results.private import MASKED_LOG
from innobench.results.reader import Campaign, parse_table
from innobench.settings.intent import by_value
from innobench.settings.model import Observation, Target
from innobench.settings.server_files import shown_file

_LONGEST_VALUE = 1000


@dataclass(frozen=True)
class Witness:
    start: Start
    target: Target
    seen: Observation


Group: TypeAlias = list[Witness]


def gather(campaign: Campaign) -> list[Group]:
    """One group for each scenario, workload and tier, since settings may rightly change between those."""
    groups: dict[tuple[str, str, int], Group] = {}
    for start in campaign.starts.values():
        names = "variables.txt", "status-before.txt", "status-after.txt"
        variables, before, after = (parse_table(shown_file(campaign, start, name)) for name in names)
        seen = Observation.model_construct(
            variables=_cut(variables),
            status=_cut(before | after),
            error_log=shown_file(campaign, start, "error.log") or shown_file(campaign, start, MASKED_LOG),
            tables=start.tables,
            limits=start.limits,
            allocators=start.allocators,
            served=bool(after),
        )
        if seen.variables:
            target = Target(campaign.contenders[start.contender], start.buffer_pool_bytes)
            key = start.scenario, start.workload, start.buffer_pool_bytes
            groups.setdefault(key, []).append(Witness(start, target, seen))
    return [groups[key] for key in sorted(groups)]


def _cut(table: dict[str, str]) -> dict[str, str]:
    return {name: value[:_LONGEST_VALUE] for name, value in table.items()}


def values_of(group: Group, read: Callable[[Witness], str | None]) -> list[tuple[str, str]]:
    """Pairs of contender id and value, where there is a value."""
    return [(witness.start.contender, value) for witness in group if (value := read(witness)) is not None]


def differ(pairs: Iterable[tuple[str, str]]) -> bool:
    return len({value for _, value in pairs}) > 1


def by_contender(campaign: Campaign, pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each contender's values as one text, in the campaign's order of contenders."""
    values: dict[str, dict[str, None]] = {contender: {} for contender in campaign.contenders}
    for contender, value in pairs:
        values.setdefault(contender, {})[value] = None
    return {
        contender: " or ".join(seen) for contender, seen in values.items() if seen and contender in campaign.contenders
    }


def spread(campaign: Campaign, values: Mapping[str, str]) -> str:
    """`2G for a, b; 4G for c`."""
    pairs = ((campaign.contenders[contender].label, value) for contender, value in values.items())
    return by_value(pairs, complete=len(values) == len(campaign.contenders))
