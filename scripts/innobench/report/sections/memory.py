"""What a larger buffer pool buys."""

from collections.abc import Mapping
from itertools import pairwise

from innobench.analysis.compare.model import Judgement
from innobench.report import drawing, words
from innobench.report.document import Block, Group, Section, Table, introduced, row_of
from innobench.report.points import Experiment, ReportContender, ReportPoint
from innobench.report.scope import at_tiers, within
from innobench.report.study import Study
from innobench.util.units import GIB, MIB, format_size

PLACE = 60

Peaks = Mapping[int, Mapping[ReportContender, ReportPoint]]


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims = []
    for experiment in study.experiments:
        peaks = {pool: tier for pool, tier in experiment.peaks.items() if tier}
        if len(peaks) < 2:
            continue
        small, large = peaks[min(peaks)], peaks[max(peaks)]
        ratios = {contender: large[contender].over(small[contender]) for contender in small if contender in large}
        blocks.append(Group([_table(experiment, peaks, ratios)], within(experiment) & at_tiers(*peaks)))
        if ratios:
            step = f"Going from the {words.pool(min(peaks))} to the {words.pool(max(peaks))}"
            points = [tier[contender] for tier in (small, large) for contender in ratios]
            claims += drawing.multiplied(experiment.title, "Memory", step, ratios, points)
    method = "Peak TPS in each tier, and the TPS gained for the memory that was added between two tiers."
    return Section("memory", "Gain per added RAM", introduced(method, blocks), claims)


def _table(experiment: Experiment, peaks: Peaks, ratios: Mapping[ReportContender, Judgement]) -> Table:
    steps = list(pairwise(peaks))
    unit = GIB if all(large - small >= GIB for small, large in steps) else MIB
    rows = []
    for contender in experiment.contenders:
        tps = {pool: tier[contender].tps.value for pool, tier in peaks.items() if contender in tier}
        gains = [(tps[b] - tps[a]) * unit / (b - a) if a in tps and b in tps else None for a, b in steps]
        figures = map(words.number, [*map(tps.get, peaks), *gains])
        rows.append(row_of(contender, *figures, drawing.shown_ratio(ratios.get(contender))))
    columns = [
        "Contender",
        *(f"Peak at {format_size(pool)}" for pool in peaks),
        *(f"Per {format_size(unit)}, {format_size(small)} → {format_size(large)}" for small, large in steps),
        f"{format_size(max(peaks))} ÷ {format_size(min(peaks))}",
    ]
    tiers = [*([pool] for pool in peaks), *steps, (min(peaks), max(peaks))]
    scopes = {place: at_tiers(*pools) for place, pools in enumerate(tiers, 1)}
    return Table(experiment.title, columns, rows, range(1, len(columns)), scopes=scopes)
