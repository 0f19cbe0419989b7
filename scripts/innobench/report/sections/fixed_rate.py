"""Latency against throughput, from the cells whose load was offered at a fixed rate."""

from collections.abc import Mapping, Sequence

from innobench.report import drawing, words
from innobench.report.caveats import caveats
from innobench.report.document import Block, Chart, Charts, Claim, Group, Heading, Line, Row, Section, Table, Text
from innobench.report.readings import METRICS, Entrant, Experiment, Reading, grouped
from innobench.report.study import Study
from innobench.units import format_size

PLACE = 35

_LATENCIES = ("p50_ms", "p95_ms", "p99_ms")
_METHOD = (
    "Transactions arrive at a set rate whether or not the server keeps up, and latency includes their time in the "
    "queue. A rate that was not sustained has no point."
)


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims = []
    for experiment in study.experiments:
        paced = [reading for reading in experiment.readings if reading.rate is not None]
        places = grouped(paced, lambda reading: (reading.pool, reading.threads))
        for (pool, threads), readings in sorted(places.items(), key=lambda place: place[0]):
            curves = grouped(readings, lambda reading: reading.entrant)
            place = f"{format_size(pool)} pool, {words.count(threads, 'thread')}"
            charts = [_chart(curves, metric) for metric in _LATENCIES if any(one.value(metric) for one in readings)]
            drawn = [Charts(charts)] if charts else []
            blocks.append(Group([Heading(f"{experiment.title}: {place}"), *drawn, _table(readings)], experiment, pool))
            if (pool, threads) == max(places) and any(reading.gap != "not run" for reading in readings):
                claims.append(_claim(experiment, place, curves))
    intro = [Text(_METHOD, "note")] if blocks else []
    return Section("fixed-rate", "Latency against throughput", [*intro, *blocks], claims, filtered=True)


def _chart(curves: Mapping[Entrant, Sequence[Reading]], metric: str) -> Chart:
    lines = [
        Line(one.label, one, [drawing.dot(r.value() or 0, r.figures.get(metric), r) for r in curve])
        for one, curve in curves.items()
    ]
    return Chart(METRICS[metric].removesuffix(", ms"), "Achieved TPS", METRICS[metric], lines)


def _table(readings: Sequence[Reading]) -> Table:
    rows = []
    for reading in readings:
        latencies = (words.number(reading.value(metric)) for metric in _LATENCIES)
        cells = [
            f"{reading.rate:,}",
            drawing.shown(reading),
            *latencies,
            f"{len(reading.valid)} of {len(reading.keys)}",
        ]
        rows.append(Row([reading.entrant.label, *cells], reading.entrant))
    columns = ["Contender", "Offered TPS", "Achieved TPS", "p50, ms", "p95, ms", "p99, ms", "Valid runs"]
    return Table("", columns, rows, range(1, len(columns)))


def _claim(experiment: Experiment, place: str, curves: Mapping[Entrant, Sequence[Reading]]) -> Claim:
    """A rate counts as sustained only if no repeat gave up on it."""
    parts = []
    for entrant, curve in curves.items():
        kept = [one for one in curve if one.valid and "unsustained" not in map(experiment.source.status, one.keys)]
        if kept:
            best = kept[-1]
            latency = f", p95 {words.number(p95)} ms" if (p95 := best.value("p95_ms")) else ""
            parts.append(f"{best.rate:,} TPS on {entrant.label} ({drawing.shown(best)} achieved{latency})")
        else:
            parts.append(f"none on {entrant.label}")
    readings = [reading for curve in curves.values() for reading in curve]
    offered = max(reading.rate or 0 for reading in readings)
    text = f"Of rates up to {offered:,} TPS ({place}), the highest sustained was {words.listing(parts)}."
    return Claim(experiment.title, "Fixed rate", text, caveats([one for one in readings if one.gap != "not sustained"]))
