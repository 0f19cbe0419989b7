"""Each contender against the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from innobench.analysis.compare.model import caution_text, deciding_metric, rise_sentences
from innobench.analysis.method import method_of
from innobench.analysis.metrics import METRICS
from innobench.report import standing, words
from innobench.report.caveats import finding
from innobench.report.document import Block, Claim, Fold, Group, Row, Section, Table, Text, row_of
from innobench.report.points import Experiment, ReportContender
from innobench.report.scope import NO_CHOICE, Scope, at_tiers, within
from innobench.report.source import Source
from innobench.report.standing import Standing
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size

PLACE = 12

_MOST_SENTENCES = 3


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims: list[Claim] = []
    for source, experiments in grouped(study.experiments, lambda experiment: experiment.source).items():
        for base, scope in study.baselines(source):
            found: list[Claim] = []
            if len(experiments) > 1 or len(set(map(method_of, source.campaign.keys))) > 1:
                found += _overall(study, source, experiments, base)
            for experiment in experiments:
                if standings := list(standing.standings(experiment, base).values()):
                    found += [*_claims(experiment, base, standings), *_errors(study, experiment, base)]
                    tables = [*_summaries(experiment, standings), *_points(study, experiment, base)]
                    blocks.append(Group(tables, within(experiment) & scope))
            claims += [replace(claim, scope=claim.scope & scope) for claim in found]
    method = (
        "Faster and slower need an interval that excludes no difference; equivalent needs one that lies within the "
        "margin. The intervals hold together at 95%, so they are wider than the bars in the charts. Averages are "
        "geometric means over all tiers and threads."
    )
    if not any(len(point.valid) > 1 for point in study.points):
        method = "Single runs allow no verdict, so these are only measured differences. Averages are geometric means."
    intro = [Text(method, "note")] if blocks else []
    methods = {point.method for point in study.points if point.valid}
    intro += [Text(used.note, "note") for used in sorted(methods) if used.note]
    return Section("verdicts", "Against the baseline", [*intro, *blocks], claims)


def _overall(study: Study, source: Source, experiments: Sequence[Experiment], base: ReportContender) -> Iterator[Claim]:
    comparison = experiments[0].against(base)
    metric = "tps" if any(experiment.curves for experiment in experiments) else "p95_ms"
    topic = "All workloads together" if len(study.sources) == 1 else f"All workloads of {source.name} together"
    topic = topic if len(experiments) > 1 else experiments[0].title
    for headline in comparison.headlines:
        if headline.metric == metric and headline.low is not None:
            contender = study.contender(source, headline.contender)
            points = [point for experiment in experiments for point in experiment.points_of(contender, base)]
            points = [point for point in points if all(method_of(cell) == headline.method for cell in point.valid)]
            text = standing.sentence(headline, contender.label, base.label, comparison.margin)
            yield finding(topic, "Verdict", text, points, within(contender=contender))


def _claims(experiment: Experiment, base: ReportContender, standings: Sequence[Standing]) -> Iterator[Claim]:
    lead = "Verdict" if any(rival.counts for rival in standings) else "Average"
    if len(standings) <= _MOST_SENTENCES:
        for rival in standings:
            points = experiment.points_of(rival.contender, base)
            yield finding(experiment.title, lead, rival.sentence, points, within(contender=rival.contender))
        return
    kinds = grouped(sorted(standings, key=lambda rival: -rival.ratio), _kind)
    parts = [
        f"{kind}: {listing(f'{rival.contender.label} ({words.change(rival.ratio)})' for rival in rivals)}."
        for kind, rivals in kinds.items()
    ]
    metric = METRICS[standings[0].results[0].metric].name
    text = " ".join([f"These are differences in {metric} from {base.label}, averaged over all points.", *parts])
    yield finding(experiment.title, lead, text, experiment.points)


def _errors(study: Study, experiment: Experiment, base: ReportContender) -> Iterator[Claim]:
    rises = [rise for rise in experiment.against(base).errors if experiment.has(rise.point)]
    for name, found in grouped(rises, lambda rise: rise.contender).items():
        contender = study.contender(experiment.source, name)
        points = experiment.points_of(contender, base)
        text = " ".join(rise_sentences(found))
        yield finding(experiment.title, "Verdict", text, points, within(contender=contender))


def _kind(rival: Standing) -> str:
    if rival.headline:
        return rival.headline.verdict.capitalize()
    if not rival.counts:
        return "Measured once"
    decided = [name for name in ("faster", "slower") if rival.counts[name]]
    return f"{' or '.join(decided).capitalize()} at some points" if decided else "Neither faster nor slower anywhere"


def _summaries(experiment: Experiment, standings: Sequence[Standing]) -> Iterator[Block]:
    """One over all tiers, and one for each that the filter can choose."""
    pools = sorted({result.point.buffer_pool_bytes for rival in standings for result in rival.results})
    scope = at_tiers(*pools) if len(pools) == 1 else Scope(tiers=(NO_CHOICE,))
    yield Group([_summary(experiment.title, standings)], scope)
    for pool in pools if len(pools) > 1 else ():
        in_tier = [there for rival in standings if (there := rival.at(pool)).results]
        yield Group([_summary(f"{experiment.title}, {words.pool(pool)}", in_tier)], Scope(tiers=(pool,)))


def _summary(title: str, standings: Sequence[Standing]) -> Table:
    columns = {
        "Contender": [rival.contender.label for rival in standings],
        "Average": [words.change(rival.ratio) for rival in standings],
    }
    if any(rival.headline for rival in standings):
        columns["Interval"] = [
            standing.interval(rival.headline) if rival.headline else words.GAP for rival in standings
        ]
    pools = sorted({result.point.buffer_pool_bytes for rival in standings for result in rival.results})
    for pool in pools if len(pools) > 1 else ():
        in_tier = (rival.at(pool) for rival in standings)
        columns[f"At {format_size(pool)}"] = [words.change(there.ratio if there.results else None) for there in in_tier]
    columns["Range over points"] = [rival.extremes for rival in standings]
    figures = range(1, len(columns))
    if any(rival.headline for rival in standings):
        columns["Verdict"] = [rival.headline.verdict if rival.headline else words.GAP for rival in standings]
    if any(rival.counts for rival in standings):
        name = "Point by point" if "Verdict" in columns else "Verdict"
        columns[name] = [rival.tally or "single runs" for rival in standings]
    if any(rival.cautions for rival in standings):
        columns["Caution"] = [caution_text(rival.cautions) or words.GAP for rival in standings]
    rows = [Row(cells, rival.contender) for rival, *cells in zip(standings, *columns.values(), strict=True)]
    metric = METRICS[standings[0].results[0].metric].name
    return Table(f"{title}: {metric} against {standings[0].base.label}", list(columns), rows, figures)


def _points(study: Study, experiment: Experiment, base: ReportContender) -> Iterator[Block]:
    rows = []
    for result in experiment.against(base).points:
        point = result.point
        if experiment.has(point) and result.metric == deciding_metric(point) and result.low is not None:
            contender = study.contender(experiment.source, result.contender)
            place = [format_size(point.buffer_pool_bytes), words.load(point), METRICS[result.metric].name]
            outcome = [words.change(result.ratio), standing.interval(result), result.verdict]
            remarks = [result.method.word, caution_text(result.cautions)]
            outcome.append("; ".join(filter(None, remarks)) or words.GAP)
            rows.append(row_of(contender, *place, *outcome, pool=point.buffer_pool_bytes))
    if rows:
        columns = ["Contender", "Pool", "Threads", "Measure", "Difference", "Interval", "Verdict", "Caution"]
        yield Fold("The verdict at each point", [Table("", columns, rows, (1, 2, 4, 5))])
