"""Charts and table cells that several sections make from points."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from innobench.analysis.compare.model import Judgement
from innobench.analysis.metrics import METRICS
from innobench.analysis.points import Mean
from innobench.report import words
from innobench.report.caveats import main_caveat
from innobench.report.document import Block, Chart, Charts, Claim, Dot, Group, Heading, Line
from innobench.report.findings import finding, with_parts
from innobench.report.points import ReportContender, ReportPoint
from innobench.report.source import Source
from innobench.report.study import Study
from innobench.util.text import listing


def dot(x: float | str, figure: Mean | None, point: ReportPoint | None) -> Dot:
    return Dot(x, figure.value, figure.low, figure.high, point) if figure else Dot(x, None, point=point)


def thread_levels(curves: Mapping[ReportContender, Sequence[ReportPoint]]) -> list[int]:
    return sorted({point.threads for curve in curves.values() for point in curve})


def at_levels(curve: Sequence[ReportPoint], levels: Sequence[int]) -> list[ReportPoint | None]:
    by_threads = {point.threads: point for point in curve}
    return [by_threads.get(threads) for threads in levels]


def against_threads(pool: int, curves: Mapping[ReportContender, Sequence[ReportPoint]], metric: str) -> Chart:
    levels = thread_levels(curves)
    lines = []
    for contender, curve in curves.items():
        steps = zip(levels, at_levels(curve, levels), strict=True)
        dots = [dot(str(threads), point.means.get(metric) if point else None, point) for threads, point in steps]
        lines.append(Line(contender.label, contender, dots))
    title, categories = words.pool(pool), list(map(str, levels))
    scale: Literal["linear", "latency"] = "latency" if METRICS[metric].unit == "ms" else "linear"
    return Chart(title, "Threads", METRICS[metric].title, lines, categories, pool, scale)


def of_source(study: Study, source: Source, blocks: Iterable[Block]) -> Group:
    """Under the campaign's name, if there are several."""
    return Group([*([Heading(source.name)] if len(study.sources) > 1 else []), *blocks], study.scope_of(source))


def caption(charts: Charts) -> tuple[str, str]:
    """The title and the main caveat that an image of them carries."""
    return listing(point.experiment.title for point in charts.points), main_caveat(charts.points)


def shown(point: ReportPoint | None, metric: str = "tps") -> str:
    """A point's figure for a table, or why it has none."""
    if point is None:
        return words.GAP
    if metric not in point.means:
        return point.gap
    return ("≥ " if point.is_clipped(metric) else "") + words.number(point.value(metric))


def with_interval(point: ReportPoint | None, metric: str) -> str:
    figure = point.means.get(metric) if point else None
    if figure is None or figure.low is None:
        return shown(point, metric)
    return words.number(figure.value) + words.bracketed(words.bounds(figure.low, figure.high, words.number))


def shown_ratio(ratio: Judgement | None) -> str:
    if ratio is None:
        return words.GAP
    return words.times(ratio.ratio) + words.bracketed(words.bounds(ratio.low, ratio.high, words.number))


def multiplied(
    topic: str, lead: str, step: str, ratios: Mapping[ReportContender, Judgement], points: Sequence[ReportPoint]
) -> list[Claim]:
    """The finding on what a `step`, such as more memory, did to the contenders' peaks."""
    parts = {
        contender: f"{ratio.ratio:,.2f}{', which is within the noise' if ratio.within_noise else ''}."
        for contender, ratio in ratios.items()
    }
    whole = finding(topic, lead, f"{step} {_extremes(ratios)}", points)
    return with_parts(whole, f"{step} multiplied peak throughput by:", parts)


def _extremes(ratios: Mapping[ReportContender, Judgement]) -> str:
    """The end of a sentence that gives the lowest and the highest ratio, and says which are within the noise."""
    ranked = sorted(ratios, key=lambda contender: ratios[contender].ratio)
    ends = [
        f"{ratios[contender].ratio:,.2f} on {contender.label}" for contender in dict.fromkeys([ranked[0], ranked[-1]])
    ]
    text = f"multiplied peak throughput by {'between ' if len(ranked) > 2 else ''}{' and '.join(ends)}."
    if noisy := [contender.label for contender in ranked if ratios[contender].within_noise]:
        whose = "" if len(noisy) == len(ranked) else f" on {listing(noisy, 3)}"
        text += f" The difference is within the noise{whose}."
    return text
