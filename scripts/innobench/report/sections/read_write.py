"""How much faster each contender is when it only reads."""

from collections.abc import Iterator
from itertools import product

from innobench.report import drawing, pairs, words
from innobench.report.caveats import caveats
from innobench.report.document import Block, Group, Section, Table, Text, row_of
from innobench.report.findings import in_scope
from innobench.report.points import Experiment
from innobench.report.scope import at_tiers, by_tier, covering
from innobench.report.study import Study
from innobench.util.grouping import grouped

PLACE = 65


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims = []
    for read_only, writing in _pairs(study):
        if not (tiers := pairs.matches(read_only, writing)):
            blocks.append(pairs.unmatched(read_only, writing))
            continue
        ratios = {pool: {match.contender: match.ratio for match in tier} for pool, tier in tiers.items()}
        rows = [
            row_of(contender, *(drawing.shown_ratio(tier.get(contender)) for tier in ratios.values()))
            for contender in read_only.contenders
            if any(contender in tier for tier in ratios.values())
        ]
        columns = ["Contender", *(words.pool(pool) for pool in tiers)]
        caption = f"Peak of {read_only.title} ÷ peak of {writing.title}"
        scopes = {place: at_tiers(pool) for place, pool in enumerate(tiers, 1)}
        parts: list[Block] = [Table(caption, columns, rows, range(1, len(columns)), scopes=scopes)]
        everything = pairs.peaks_of(*tiers.values())
        if weaknesses := caveats(everything):
            parts.append(Text(f"Bear in mind: {'; '.join(weaknesses)}.", "note"))
        blocks.append(Group(parts, covering(everything)))
        step = pairs.change(writing, read_only, f"going from {writing.workload} to {read_only.workload}")
        for (*_, pool), scope in by_tier(tiers):
            opening, peaks = f"With the {words.pool(pool)}, {step}", pairs.peaks_of(tiers[pool])
            claims += in_scope(
                drawing.multiplied("Across scenarios", "Reads and writes", opening, ratios[pool], peaks), scope
            )
    return Section("read-write", "Read-only to read-write ratio", blocks, claims)


def _pairs(study: Study) -> Iterator[tuple[Experiment, Experiment]]:
    """Workloads that differ only in their writes or, if there is only one of each kind, those two."""
    unlimited = [experiment for experiment in study.experiments if experiment.curves]
    for alike in grouped(unlimited, lambda experiment: experiment.network).values():
        for read_only, writing in product(alike, alike):
            twins = read_only.workload.replace("read_only", "read_write") == writing.workload
            if writing.writes and not read_only.writes and (twins or len(alike) == 2):
                yield read_only, writing
