"""The answer of a campaign that has one contender, and so no comparison."""

from collections.abc import Iterator

from innobench.analysis.compare import answer, cautions, remarks, text
from innobench.analysis.compare.gaps import losses
from innobench.analysis.compare.model import Comparison, Gap, deciding_metric
from innobench.analysis.compare.notes import on_absent
from innobench.analysis.compare.overview import has_operations
from innobench.analysis.compare.places import where, workload_names
from innobench.analysis.compare.text import figure
from innobench.analysis.metrics import METRICS
from innobench.analysis.points import ContenderResults
from innobench.util.grouping import grouped
from innobench.util.terminal import WARNING, Line, paragraph
from innobench.util.text import first_lines


def conclusion(side: ContenderResults, comparison: Comparison, advice: str) -> list[list[Line]]:
    """What weakens its figures, and then its best and worst points."""
    label, points = side.contender.label, side.points
    notes = [*side.campaign.warnings, *on_absent(side.campaign.manifest)]
    doubts = [*paragraph(notes), *text.caution_lines([*cautions.explanations([side]), *comparison.cautions])]
    lines = [Line(f"Only {label} was measured, so nothing is compared.", "bold")]
    lines += answer.drill_lines(comparison)
    if not (has_operations(side.campaign) or comparison.drills or side.contender.emulated):
        lines += paragraph(first_lines(list(_extremes(side, comparison)), 2 * answer.MOST_GAPS), indent="  ")
    doubts += paragraph(remarks.sentences(comparison.changed(**remarks.of_sides({label: side}))), WARNING)
    gaps = [
        Gap(contender=label, point=point, reason=losses(result), unlike=False)
        for point, result in points.items()
        if result.lost and not result.skipped
    ]
    lines += paragraph(answer.left_out(gaps, points), WARNING)
    return [doubts, [*lines, *paragraph([f"Next: {advice}"] if advice else [])]]


def _extremes(side: ContenderResults, comparison: Comparison) -> Iterator[str]:
    """The best and the worst point of each workload."""
    names = workload_names(side.points)
    figures = [(rate.point, "slo_rate", rate.rate) for rate in comparison.slo if rate.rate] or [
        (point, key, result.means[key].value)
        for point, result in side.points.items()
        if (key := deciding_metric(point)) in result.means
    ]
    for (_, key), alike in grouped(figures, lambda entry: (names[entry[0]], entry[1])).items():
        metric = METRICS[key]
        ranked = sorted(alike, key=lambda entry: -metric.sign * entry[2])
        best, *worst = (
            f"{figure(value)} {metric.unit} {where([point], side.points)}"
            for point, _, value in (ranked[0], *ranked[1:][-1:])
        )
        yield (
            f"Its best {metric.name} is {best}, and its worst {worst[0]}." if worst else f"Its {metric.name} is {best}."
        )
