"""Results against the value of a swept setting or option."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from innobench.analysis.compare.model import Ranking, deciding_metric
from innobench.analysis.compare.ranking import worth_saying
from innobench.families import FAMILIES
from innobench.grouping import grouped
from innobench.report import drawing, palette, standing, words
from innobench.report.caveats import finding
from innobench.report.document import Block, Chart, Charts, Claim, Group, Heading, Line, Row, Section, Table, Text
from innobench.report.points import METRICS, ReportContender, ReportPoint
from innobench.report.scope import at_tiers, covering
from innobench.report.study import Study
from innobench.results.model import Swept
from innobench.text import count, listing
from innobench.units import format_size, parse_size

PLACE = 6

_METHOD = (
    "The best value is the one that measured best. Another is worse only if it still is after allowing for noise, and "
    "for the luck of being chosen as the best. The rest cannot be told from it, or are within the margin."
)

Places = Mapping[ReportContender, Swept]


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims: list[Claim] = []
    for experiment in study.experiments:
        source = experiment.source
        places = {who: own for who, name in experiment.ids.items() if (own := source.campaign.contenders[name].sweep)}
        here = experiment.scenario, experiment.workload
        ranked = source.sweep
        if not (ranked := [one for one in ranked if (one.points[0].scenario, one.points[0].workload) == here]):
            continue
        points = [point for point in experiment.points if point.contender in places]
        tiers: list[Block] = [
            Group([Charts([_chart(places, level) for level in _levels(own)])], at_tiers(pool))
            for pool, own in grouped(points, lambda point: point.pool).items()
        ]
        blocks.append(Group([Heading(experiment.title), *tiers, _table(ranked)], covering(points)))
        for one in worth_saying(ranked):
            ranged = [at for at in points if places[at.contender].subject == one.subject and at.point in one.points]
            claims.append(finding(experiment.title, "Sweep", f"{one.subject}, {_where(one)}: {one.outcome}", ranged))
    return Section("sweep", "Sweep", [Text(_METHOD, "note"), *blocks] if blocks else [], claims)


def _levels(points: Sequence[ReportPoint]) -> list[list[ReportPoint]]:
    return list(grouped(sorted(points, key=lambda one: (one.rate or 0, one.threads)), lambda one: one.place).values())


def _in_order(values: list[str]) -> list[str]:
    """Numbers and sizes rise. Words stay in the suite's order."""
    for number in (float, parse_size):
        with suppress(ValueError):
            return sorted(values, key=number)
    return values


def _chart(places: Places, points: Sequence[ReportPoint]) -> Chart:
    metric = deciding_metric(points[0].point)
    values = _in_order(list(dict.fromkeys(place.value for place in places.values())))
    lines: list[Line] = []
    for subject, own in grouped(points, lambda point: places[point.contender].subject).items():
        at = {places[point.contender].value: point for point in own}
        dots = [drawing.dot(value, at[value].means.get(metric), at[value]) for value in values if value in at]
        family = own[0].contender.engine.family
        style = replace(
            own[0].contender,
            index=-1,
            colour=FAMILIES[family].colour,
            marker=palette.MARKERS[len(lines) % len(palette.MARKERS)],
            dash=palette.DASHES[sum(line.style.engine.family == family for line in lines) % len(palette.DASHES)],
        )
        lines.append(Line(subject, style, dots))
    return Chart(points[0].place, places[points[0].contender].name, METRICS[metric], lines, values, points[0].pool)


def _where(ranking: Ranking) -> str:
    first = ranking.points[0]
    whole = f"{format_size(first.buffer_pool_bytes)} pool, over {count(len(ranking.points), 'point')}"
    return whole if ranking.whole_tier else words.place(first)


def _table(ranked: Sequence[Ranking]) -> Table:
    rows = []
    for one in ranked:
        worse = [f"{own.value}: {words.change(own.ratio)} ({standing.interval(own)})" for own in one.worse]
        worse += [f"{value}: no result" for value in one.missing]
        cells = [one.subject, _where(one), one.best, listing(one.tied) or words.GAP, "; ".join(worse) or words.GAP]
        rows.append(Row(cells, pool=one.points[0].buffer_pool_bytes))
    return Table(f"The best {ranked[0].sweep}", ["Contender", "Where", "Best", "Cannot be told from it", "Worse"], rows)
