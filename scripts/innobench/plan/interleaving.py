"""Where the contenders take turns. docs/interleaving.md has the measurements behind these rules."""

from collections.abc import Mapping

from innobench.errors import InputError
from innobench.suite.schema import Suite
from innobench.text import listing
from innobench.workloads import Workload

Tiers = set[tuple[str, str]]


def _is_proven(load: Workload, pool_bytes: int) -> bool:
    return pool_bytes >= load.dataset.estimated_bytes


def choose(
    suite: Suite, loads: Mapping[str, Workload], pools: Mapping[tuple[str, str], int], remarks: list[str]
) -> Tiers:
    """The pairs of workload and tier that are interleaved."""
    if suite.interleave is True and suite.rates:
        raise InputError(
            "contenders cannot take turns at a fixed rate",
            "sysbench would queue up transactions while it is stopped, and begin each turn with a burst.",
            "Add --no-interleave, or leave out the rates.",
        )
    if not suite.interleave or suite.rates or len(suite.contenders) < 2:
        return set()
    proven = {(name, tier) for (name, tier), pool in pools.items() if _is_proven(loads[name], pool)}
    if suite.interleave == "auto":
        return set() if suite.network else proven
    if doubtful := list(dict.fromkeys(tier for name, tier in pools if (name, tier) not in proven)):
        remarks.append(f"Turns are not known to give the ratios of runs alone at tier {listing(doubtful)}.")
    return set(pools)
