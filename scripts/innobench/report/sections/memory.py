"""What a larger buffer pool buys."""

from collections.abc import Mapping
from itertools import pairwise

from innobench.analysis.compare.model import Judgement
from innobench.report import drawing, words
from innobench.report.caveats import finding
from innobench.report.document import Block, Group, Row, Section, Table, Text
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
        peaks = {pool: own for pool, own in experiment.peaks.items() if own}
        if len(peaks) < 2:
            continue
        small, large = peaks[min(peaks)], peaks[max(peaks)]
        ratios = {contender: large[contender].over(small[contender]) for contender in small if contender in large}
        blocks.append(Group([_table(experiment, peaks, ratios)], within(experiment) & at_tiers(*peaks)))
        if ratios:
            step = f"Going from the {format_size(min(peaks))} pool to the {format_size(max(peaks))} pool"
            text = f"{step} {drawing.multiplied(ratios)}"
            points = [tier[contender] for tier in (small, large) for contender in ratios]
            claims.append(finding(experiment.title, "Memory", text, points))
    method = "Peak TPS in each tier, and the TPS gained for the memory that was added between two tiers."
    intro = [Text(method, "note")] if blocks else []
    return Section("memory", "Gain per added RAM", [*intro, *blocks], claims)


def _table(experiment: Experiment, peaks: Peaks, ratios: Mapping[ReportContender, Judgement]) -> Table:
    steps = list(pairwise(peaks))
    unit = GIB if all(large - small >= GIB for small, large in steps) else MIB
    rows = []
    for contender in experiment.contenders:
        own = {pool: tier[contender].tps.value for pool, tier in peaks.items() if contender in tier}
        gains = [(own[b] - own[a]) * unit / (b - a) if a in own and b in own else None for a, b in steps]
        figures = map(words.number, [*map(own.get, peaks), *gains])
        rows.append(Row([contender.label, *figures, drawing.shown_ratio(ratios.get(contender))], contender))
    columns = [
        "Contender",
        *(f"Peak at {format_size(pool)}" for pool in peaks),
        *(f"Per {format_size(unit)}, {format_size(small)} → {format_size(large)}" for small, large in steps),
        f"{format_size(max(peaks))} ÷ {format_size(min(peaks))}",
    ]
    tiers = [*([pool] for pool in peaks), *steps, (min(peaks), max(peaks))]
    scopes = {place: at_tiers(*pools) for place, pools in enumerate(tiers, 1)}
    return Table(experiment.title, columns, rows, range(1, len(columns)), scopes=scopes)
