"""How each family's throughput moved from release to release."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from innobench.model.families import FAMILIES
from innobench.report import drawing, palette, standing, words
from innobench.report.caveats import separates
from innobench.report.document import Block, Chart, Charts, Claim, Group, Heading, Line, Section, Table, Text, row_of
from innobench.report.findings import finding
from innobench.report.points import Experiment, ReportContender, ReportPoint
from innobench.report.scope import at_tiers, by_tier, within
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size

PLACE = 50

Families = Mapping[str, Sequence[ReportContender]]


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims: list[Claim] = []
    for experiment in study.experiments:
        peaks = {pool: tier for pool, tier in experiment.peaks.items() if tier}
        if not (families := _families(experiment)) or not peaks:
            continue
        charts = Charts([_chart(families, pool, tier) for pool, tier in peaks.items()])
        notes = [*_builds(experiment, families), *_twins(experiment, families)]
        table = _table(families, experiment)
        blocks.append(Group([Heading(experiment.title), *notes, charts, table], within(experiment)))
        claims += _claims(experiment, families)
    return Section("versions", "Version progression", blocks, claims)


def _families(experiment: Experiment) -> Families:
    """Families with several versions, oldest first. A version that entered twice counts by its first entry."""
    versions = grouped(experiment.contenders, lambda contender: (contender.engine.family, contender.version))
    families = grouped((twins[0] for twins in versions.values()), lambda contender: contender.engine.family)
    return {family: members for family, members in families.items() if len(members) > 1}


def _twins(experiment: Experiment, families: Families) -> Iterator[Text]:
    shown = {contender for members in families.values() for contender in members}
    related = (rival for rival in experiment.contenders if rival.engine.family in families)
    if left := [rival.label for rival in related if rival not in shown]:
        yield Text(f"Left out, as further entries of a version that is shown: {listing(left)}.", "note")


def _builds(experiment: Experiment, families: Families) -> Iterator[Text]:
    source = experiment.source
    audited = [difference for difference in source.audit.differences if difference.kind == "build"]

    def build_of(contender: ReportContender) -> str:
        compiler = source.campaign.contenders[experiment.ids[contender]].build.get("compiler", "")
        return contender.engine.origin + (f" (compiler {compiler.replace(';', ',')})" if compiler else "")

    for family, members in families.items():
        if any(separates(difference, {experiment.ids[member] for member in members}) for difference in audited):
            builds = grouped(members, build_of)
            parts = [f"{listing(member.version for member in built)} from {name}" for name, built in builds.items()]
            yield Text(
                f"The {FAMILIES[family].name} versions were built differently, so a step between them also compares "
                f"compilers, libraries and built-in defaults: {'; '.join(parts)}.",
                "warning",
            )


def _chart(families: Families, pool: int, peaks: Mapping[ReportContender, ReportPoint]) -> Chart:
    """All families share one chart, and so one scale."""
    names = {
        member: f"{FAMILIES[family].name.split()[0]} {member.version}"
        for family in families
        for member in families[family]
    }
    lines: list[Line] = []
    for family, members in families.items():
        dots = [
            drawing.dot(names[member], peaks[member].tps if member in peaks else None, peaks.get(member))
            for member in members
        ]
        style = replace(
            members[0], index=-1, colour=FAMILIES[family].colour, marker=palette.MARKERS[len(lines)], dash="solid"
        )
        lines.append(Line(FAMILIES[family].name, style, dots))
    return Chart(words.pool(pool), "Version", "Peak TPS", lines, list(names.values()), pool)


def _step(older: ReportPoint | None, newer: ReportPoint | None) -> str:
    """Peaks at one point have a verdict, which is then the step."""
    if not (older and newer):
        return words.GAP
    step = (verdict := newer.judged_against(older)) or newer.over(older)
    basis = standing.fewer_repeats(verdict, newer, older) if verdict else ""
    return words.change(step.ratio) + (" (noise)" if step.within_noise else "") + basis


def _table(families: Families, experiment: Experiment) -> Table:
    peaks = experiment.peaks
    rows = []
    for members in families.values():
        for older, contender in zip([None, *members], members, strict=False):
            cells = []
            for tier in peaks.values():
                point = tier.get(contender)
                cells += [drawing.shown(point), _step(tier.get(older) if older else None, point)]
            rows.append(row_of(contender, contender.engine.origin, *cells))
    columns = ["Contender", "Origin", *(name for pool in peaks for name in (f"Peak at {format_size(pool)}", "Step"))]
    scopes = {place: at_tiers(list(peaks)[place // 2 - 1]) for place in range(2, len(columns))}
    return Table("Peak TPS, and the step from the version before", columns, rows, range(2, len(columns)), scopes=scopes)


def _claims(experiment: Experiment, families: Families) -> Iterator[Claim]:
    for family, members in families.items():
        measured = [member for member in members if any(member in tier for tier in experiment.peaks.values())]
        if len(measured) < 2:
            continue
        oldest, newest = measured[0], measured[-1]
        if not (whole := standing.standings(experiment, oldest).get(newest)):
            continue
        for pools, scope in by_tier(result.point.buffer_pool_bytes for result in whole.results):
            result = whole if pools[1:] else whole.at(pools[0])
            points = [point for point in experiment.points_of(oldest, newest) if point.pool in pools]
            claim = finding(experiment.title, f"{FAMILIES[family].name} versions", result.sentence, points, scope)
            yield replace(claim, covers=words.pools(pools))
