"""Saying where a difference holds: a setting may be equal at one tier and unequal at the next."""

from collections.abc import Collection, Iterable, Mapping
from itertools import chain

from innobench.analysis.audit.evidence import Group, Pairs, Site, by_contender, spread
from innobench.analysis.audit.model import Inequality, Kind, Reason
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size


def _tiers(sites: Iterable[Site]) -> str:
    return listing(map(format_size, sorted({site.tier for site in sites})))


def _where(sites: list[Site], everywhere: Collection[Site]) -> str:
    tiers = {site.tier for site in sites}
    if set(sites) == {site for site in everywhere if site.tier in tiers}:
        return f"At {_tiers(sites)}"
    loads = grouped(sites, lambda site: f"{site.workload} ({site.scenario})")
    return "In " + listing(f"{load} at {_tiers(of_load)}" for load, of_load in loads.items())


def locate(
    campaign: Campaign,
    groups: list[Group],
    subject: str,
    found: Mapping[Site, Pairs],
    reason: Reason,
    ending: str,
    *,
    kind: Kind = "setting",
    tolerated: bool = False,
) -> Inequality:
    """`found` has the subject's values wherever it differed, and `ending` finishes the sentence on them."""
    present = {group[0].site: {server.contender.id for server in group} for group in groups}
    by_tier = grouped(sorted(found, key=lambda site: site.tier), lambda site: site.tier)
    alike: list[tuple[dict[str, str], list[Site]]] = []
    for site in chain(*by_tier.values()):
        here = by_contender(campaign, found[site])
        silent = present[site] - here.keys()
        for values, sites in alike:
            if all(values.get(name, value) == value for name, value in here.items()) and silent.isdisjoint(values):
                values.update(here)
                sites.append(site)
                break
        else:
            alike.append((here, [site]))
    if len(alike) == 1 and len(found) == len(groups):
        sentence = f"{subject} was {spread(campaign, alike[0][0])}"
    else:
        sentence = ". ".join(f"{_where(at, present)}, {subject} was {spread(campaign, values)}" for values, at in alike)
    return Inequality(
        subject=subject,
        kind=kind,
        reason=reason,
        values=by_contender(campaign, chain(*found.values())),
        tiers={tier: by_contender(campaign, chain(*(found[site] for site in at))) for tier, at in by_tier.items()},
        sentence=sentence + ending,
        tolerated=tolerated,
    )
