"""The course of a drill over time, for its chart and for `export`."""

from bisect import bisect_right
from itertools import pairwise

from innobench.analysis.drills import figures
from innobench.model.cell import Cell
from innobench.results.drills import Samples
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped

_RATES = {"transactions": "tps", "applied": "apply_tps"}


def rates(totals: Samples, least_seconds: float = 0.02) -> list[tuple[float, float]]:
    """How fast a total rose in the time before each sample. Samples that are too close for a rate are joined."""
    kept = list(totals[:1])
    for sample in totals:
        kept += [sample] if sample[0] - kept[-1][0] >= least_seconds else []
    return [(end, round((after - before) / (end - start), 2)) for (start, before), (end, after) in pairwise(kept)]


def moments(campaign: Campaign, cell: Cell) -> dict[str, float]:
    """When things happened."""
    found = figures.crash(campaign, cell) or figures.replicated(campaign, cell) or figures.altered(campaign, cell)
    return {name.removesuffix("_at"): second for name, second in found or () if name.endswith("_at")}


def series(campaign: Campaign, cell: Cell, least_seconds: float = 0.02) -> dict[str, Samples]:
    """The moment between two runs of sysbench has no rate, since the server is not to blame for it."""
    stored = figures.timeline(campaign, cell)
    starts = [second for second, _ in stored.pop("run", [])]
    found: dict[str, Samples] = {name: samples for name, samples in stored.items() if name not in _RATES}
    for name in stored.keys() & _RATES:
        runs = grouped(stored[name], lambda sample: bisect_right(starts, sample[0])).values()
        found[_RATES[name]] = [rate for totals in runs for rate in rates(totals, least_seconds)]
    replica = figures.replicated(campaign, cell)
    return dict(sorted(found.items())) | ({"lag_s": replica.beats} if replica else {})
