"""Saying where a difference holds: a setting may be equal at one tier and unequal at the next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from innobench.analysis.audit.evidence import Group, by_contender, spread
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size

Pairs = list[tuple[str, str]]
# A scenario, a workload and a tier.
Site = tuple[str, str, int]


@dataclass(frozen=True)
class Located:
    """`values` are by contender id, and `tiers` has the same for each tier at which the sentence holds."""

    values: dict[str, str]
    tiers: dict[int, dict[str, str]]
    sentence: str


def _site(group: Group) -> Site:
    start = group[0].start
    return start.scenario, start.workload, start.buffer_pool_bytes


def _tiers(sites: Iterable[Site]) -> str:
    return listing(map(format_size, sorted({pool for *_, pool in sites})))


def _where(sites: Sequence[Site], everywhere: Sequence[Site]) -> str:
    pools = {pool for *_, pool in sites}
    if set(sites) == {site for site in everywhere if site[2] in pools}:
        return f"At {_tiers(sites)}"
    loads = grouped(sites, lambda site: site[:2])
    return "In " + listing(f"{workload} ({scenario}) at {_tiers(own)}" for (scenario, workload), own in loads.items())


def locate(campaign: Campaign, subject: str, groups: list[Group], found: Sequence[tuple[Group, Pairs]]) -> Located:
    """`found` has the groups in which the subject differed, each with its pairs of contender id and value."""
    everywhere = list(map(_site, groups))
    alike: list[tuple[dict[str, str], list[Site]]] = []
    for group, pairs in sorted(found, key=lambda one: _site(one[0])[2]):
        own = by_contender(campaign, pairs)
        silent = {witness.start.contender for witness in group} - own.keys()
        for values, sites in alike:
            if all(values.get(name, value) == value for name, value in own.items()) and silent.isdisjoint(values):
                values.update(own)
                sites.append(_site(group))
                break
        else:
            alike.append((own, [_site(group)]))
    if len(alike) == 1 and len(found) == len(groups):
        sentence = f"{subject} was {spread(campaign, alike[0][0])}."
    else:
        sentence = " ".join(f"{_where(at, everywhere)}, {subject} was {spread(campaign, own)}." for own, at in alike)
    tiers = grouped(found, lambda one: _site(one[0])[2])
    return Located(
        by_contender(campaign, (pair for _, pairs in found for pair in pairs)),
        {pool: by_contender(campaign, (pair for _, pairs in tiers[pool] for pair in pairs)) for pool in sorted(tiers)},
        sentence,
    )
