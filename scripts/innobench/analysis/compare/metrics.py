"""Choosing the metrics to judge, and saying why one has no verdict at a point."""

from collections.abc import Mapping, Sequence

from innobench.analysis import raw
from innobench.analysis.compare.model import METRIC_NAMES, Metric
from innobench.analysis.points import ContenderResults
from innobench.analysis.slo.rates import no_verdict
from innobench.model.cell import Point
from innobench.model.latency_target import CLIPPED_MS
from innobench.util.errors import InputError
from innobench.util.text import count, listing

# With fewer, the 99th percentile is just the slowest transaction. Above that, its noise shows in the interval.
FEWEST_FOR_P99 = 100

_ABSENT: dict[Metric, str] = {
    "tps": "sysbench's output has no such figure",
    "p95_ms": "sysbench printed another percentile, and no histogram",
    "p99_ms": "sysbench printed another percentile, and no histogram",
    "server_cpu_ms_per_tx": "the telemetry does not have the CPU time of the server's process",
    "server_instructions_per_tx": "the telemetry has no count of them. That needs `run --instructions`, and a "
    "hardware counter, which most virtual machines lack",
    "slo_rate": "that needs `run --slo`",
}


def named(option: str, text: str, words: Mapping[str, Sequence[Metric]] | None = None) -> list[Metric]:
    """The metrics of a list such as `tps,p99_ms`. `words` are further names that the option takes."""
    known = dict(words or {})
    known.update((metric, [metric]) for metric in METRIC_NAMES)
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in known:
            raise InputError(f"{option} does not know the metric '{name}'", f"Choose from {listing(known)}.")
    return list(dict.fromkeys(metric for name in names for metric in known[name]))


def unsound(sides: Sequence[ContenderResults], point: Point, metric: Metric) -> str:
    """Why the figures at this point must not be judged, if they must not."""
    opening = f"{METRIC_NAMES[metric]} gets no verdict, since"
    if any(side.points[point].is_clipped(metric) for side in sides):
        return f"{opening} sysbench's percentiles stop at {CLIPPED_MS:,.0f} ms and that figure is only a lower bound"
    if metric == "slo_rate" and (reason := no_verdict(sides, point)):
        return f"{opening} {reason}"
    if metric != "p99_ms":
        return ""
    runs = [
        raw.run(side.campaign, cell).transactions or 0
        for side in sides
        for cell in side.points[point].valid
        if cell.repeat in side.points[point].values[metric]
    ]
    if (fewest := min(runs, default=FEWEST_FOR_P99)) >= FEWEST_FOR_P99:
        return ""
    return f"{opening} a run has only {count(fewest, 'transaction')} and it needs {FEWEST_FOR_P99:,}. Raise --duration"


def unmeasured(sides: Sequence[ContenderResults], point: Point, metric: Metric) -> str:
    """Why valid cells at this point lack the metric, if some do."""
    results = [side.points[point] for side in sides]
    figures = sum(1 for result in results for value in result.values[metric].values() if value)
    if not (lacking := sum(len(result.valid) for result in results) - figures):
        return ""
    where = f" in {count(lacking, 'run')}" if figures else ""
    return f"no figure for {METRIC_NAMES[metric]}{where}, since {_ABSENT[metric]}"
