"""Where the contenders take turns."""

from collections.abc import Mapping, Sequence

from innobench.load.workloads import Workload
from innobench.model.contender import Contender
from innobench.settings import against_turns
from innobench.stats import turns
from innobench.suite.schema import Suite
from innobench.util.errors import InputError
from innobench.util.text import listing

Tiers = set[tuple[str, str]]


def choose(
    suite: Suite,
    contenders: Sequence[Contender],
    loads: Mapping[str, Workload],
    pools: Mapping[tuple[str, str], int],
    remarks: list[str],
) -> Tiers:
    """The pairs of workload and tier that are interleaved."""
    if suite.interleave is True and (suite.rates or suite.slo):
        raise InputError(
            "contenders cannot take turns at a fixed rate",
            "sysbench would queue up transactions while it is stopped, and begin each turn with a burst.",
            f"Add --no-interleave, or leave out {'the rates' if suite.rates else '--slo, which tries fixed rates'}.",
        )
    if not suite.interleave or suite.rates or suite.slo or len(contenders) < 2:
        return set()
    proven = {
        (name, tier)
        for (name, tier), pool in pools.items()
        if turns.suit_pool(pool, loads[name].dataset.estimated_bytes)
    }
    reasons = against_turns(contenders)
    if suite.interleave == "auto":
        if suite.network or not proven:
            return set()
        if reasons:
            remarks.append(" ".join(["Each contender runs alone.", *reasons]))
        return set() if reasons else proven
    if doubtful := list(dict.fromkeys(tier for name, tier in pools if (name, tier) not in proven)):
        remarks.append(f"Turns are not known to give the ratios of runs alone at tier {listing(doubtful)}.")
    remarks += reasons
    return set(pools)
