"""How much faster each contender is when it only reads."""

from collections.abc import Iterator

from innobench.report import drawing, pairs
from innobench.report.caveats import caveats
from innobench.report.document import Block, Claim, Row, Section, Table, Text
from innobench.report.readings import Experiment
from innobench.report.study import Study
from innobench.units import format_size

PLACE = 65


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims = []
    for reading, writing in _pairs(study):
        if not (tiers := pairs.matches(reading, writing)):
            blocks.append(Text(pairs.unmatched(reading, writing), "note"))
            continue
        ratios = {pool: {match.entrant: match.ratio for match in own} for pool, own in tiers.items()}
        rows = [
            Row([entrant.label, *(drawing.shown_ratio(tier.get(entrant)) for tier in ratios.values())], entrant)
            for entrant in reading.entrants
            if any(entrant in tier for tier in ratios.values())
        ]
        columns = ["Contender", *(f"{format_size(pool)} pool" for pool in tiers)]
        blocks.append(
            Table(f"Peak of {reading.title} ÷ peak of {writing.title}", columns, rows, range(1, len(columns)))
        )
        everything = [one for own in tiers.values() for one in pairs.peaks_of(own)]
        if weaknesses := caveats(everything):
            blocks.append(Text(f"Bear in mind: {'; '.join(weaknesses)}.", "note"))
        pool = max(tiers)
        step = f"With the {format_size(pool)} pool, going from {writing.name} to {reading.name}"
        text = f"{step} {drawing.multiplied(ratios[pool])}"
        weaknesses = caveats(pairs.peaks_of(tiers[pool]))
        claims.append(Claim("Across scenarios", "Reads and writes", text, weaknesses))
    return Section("read-write", "Read-only to read-write ratio", blocks, claims, filtered=True)


def _pairs(study: Study) -> Iterator[tuple[Experiment, Experiment]]:
    """Workloads that differ only in their writes or, if there is only one of each kind, those two."""
    for place in ("local", "network"):
        reads = [one for one in study.experiments if one.scenario == f"ro-{place}" and one.sweeps]
        writes = [one for one in study.experiments if one.scenario == f"rw-{place}" and one.sweeps]
        for reading in reads:
            for writing in writes:
                if reading.workload.replace("read_only", "read_write") == writing.workload or len(reads + writes) == 2:
                    yield reading, writing
