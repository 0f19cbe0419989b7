"""Charts and table cells that several sections make from readings."""

from collections.abc import Mapping, Sequence

from innobench.report import words
from innobench.report.document import Chart, Dot, Line
from innobench.report.readings import METRICS, Entrant, Figure, Reading
from innobench.units import format_size

# Latencies that span more than this factor get a logarithmic axis. Throughput never does.
WIDE_LATENCIES = 50


def dot(x: float | str, figure: Figure | None, reading: Reading | None) -> Dot:
    return Dot(x, figure.value, figure.low, figure.high, reading) if figure else Dot(x, None, reading=reading)


def thread_levels(sweeps: Mapping[Entrant, Sequence[Reading]]) -> list[int]:
    return sorted({reading.threads for sweep in sweeps.values() for reading in sweep})


def at_levels(sweep: Sequence[Reading], levels: Sequence[int]) -> list[Reading | None]:
    by_threads = {reading.threads: reading for reading in sweep}
    return [by_threads.get(threads) for threads in levels]


def against_threads(pool: int, sweeps: Mapping[Entrant, Sequence[Reading]], metric: str) -> Chart:
    levels = thread_levels(sweeps)
    lines = []
    for entrant, sweep in sweeps.items():
        steps = zip(levels, at_levels(sweep, levels), strict=True)
        dots = [dot(str(threads), one.figures.get(metric) if one else None, one) for threads, one in steps]
        lines.append(Line(entrant.label, entrant, dots))
    values = [one.y for line in lines for one in line.dots if one.y]
    logarithmic = metric.endswith("_ms") and bool(values) and max(values) > WIDE_LATENCIES * min(values)
    return Chart(
        f"{format_size(pool)} pool", "Threads", METRICS[metric], lines, list(map(str, levels)), pool, logarithmic
    )


def shown(reading: Reading | None, metric: str = "tps") -> str:
    """A reading's figure for a table, or why it has none."""
    if reading is None:
        return words.GAP
    return words.number(reading.value(metric)) if metric in reading.figures else reading.gap


def with_interval(reading: Reading | None, metric: str) -> str:
    figure = reading.figures.get(metric) if reading else None
    if figure is None or figure.low is None:
        return shown(reading, metric)
    return f"{words.number(figure.value)} ({words.bounds(figure.low, figure.high, words.number)})"


def shown_ratio(ratio: Figure | None) -> str:
    if ratio is None:
        return words.GAP
    bounds = "" if ratio.low is None else f" ({words.bounds(ratio.low, ratio.high, words.number)})"
    return words.times(ratio.value) + bounds


def multiplied(ratios: Mapping[Entrant, Figure]) -> str:
    """The end of a sentence that gives the lowest and the highest ratio, and says which are within the noise."""
    ranked = sorted(ratios, key=lambda entrant: ratios[entrant].value)
    ends = [f"{ratios[one].value:,.2f} on {one.label}" for one in dict.fromkeys([ranked[0], ranked[-1]])]
    text = f"multiplied peak throughput by {'between ' * (len(ranked) > 2)}{' and '.join(ends)}."
    if noisy := [entrant.label for entrant in ranked if ratios[entrant].within_noise]:
        whose = "" if len(noisy) == len(ranked) else f" on {words.listing(noisy, 3)}"
        text += f" The difference is within the noise{whose}."
    return text
