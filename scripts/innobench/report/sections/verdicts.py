"""Each contender against the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from innobench.analysis.compare.model import caution_text, deciding_metric, rise_sentences
from innobench.analysis.method import method_of
from innobench.analysis.metrics import METRICS
from innobench.report import standing, words
from innobench.report.caveats import finding
from innobench.report.document import Block, Claim, Fold, Group, Row, Section, Table, Text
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
    comparison = source.comparison(experiments[0].ids[base])
    metric = "tps" if any(experiment.curves for experiment in experiments) else "p95_ms"
    topic = "All workloads together" if len(study.sources) == 1 else f"All workloads of {source.name} together"
    topic = topic if len(experiments) > 1 else experiments[0].title
    for headline in comparison.headlines:
        if headline.metric == metric and headline.low is not None:
            contender = study.contender(source, headline.contender)
            points = [one for each in experiments for one in each.points if one.contender in (contender, base)]
            points = [one for one in points if all(method_of(cell) == headline.method for cell in one.valid)]
            text = standing.sentence(headline, contender.label, base.label, comparison.margin)
            yield finding(topic, "Verdict", text, points, within(contender=contender))


def _claims(experiment: Experiment, base: ReportContender, standings: Sequence[Standing]) -> Iterator[Claim]:
    lead = "Verdict" if any(one.counts for one in standings) else "Average"
    if len(standings) <= _MOST_SENTENCES:
        for one in standings:
            points = [point for point in experiment.points if point.contender in (one.contender, base)]
            yield finding(experiment.title, lead, one.sentence, points, within(contender=one.contender))
        return
    kinds = grouped(sorted(standings, key=lambda one: -one.ratio), _kind)
    parts = [
        f"{kind}: {listing(f'{one.contender.label} ({words.change(one.ratio)})' for one in own)}."
        for kind, own in kinds.items()
    ]
    metric = METRICS[standings[0].results[0].metric].name
    text = " ".join([f"These are differences in {metric} from {base.label}, averaged over all points.", *parts])
    yield finding(experiment.title, lead, text, experiment.points)


def _errors(study: Study, experiment: Experiment, base: ReportContender) -> Iterator[Claim]:
    source, here = experiment.source, {point.point for point in experiment.points}
    rises = [rise for rise in source.comparison(experiment.ids[base]).errors if rise.point in here]
    for name, found in grouped(rises, lambda rise: rise.contender).items():
        contender = study.contender(source, name)
        points = [point for point in experiment.points if point.contender in (contender, base)]
        text = " ".join(rise_sentences(found))
        yield finding(experiment.title, "Verdict", text, points, within(contender=contender))


def _kind(one: Standing) -> str:
    if one.headline:
        return one.headline.verdict.capitalize()
    if not one.counts:
        return "Measured once"
    decided = [name for name in ("faster", "slower") if one.counts[name]]
    return f"{' or '.join(decided).capitalize()} at some points" if decided else "Neither faster nor slower anywhere"


def _summaries(experiment: Experiment, standings: Sequence[Standing]) -> Iterator[Block]:
    """One over all tiers, and one for each that the filter can choose."""
    pools = sorted({result.point.buffer_pool_bytes for one in standings for result in one.results})
    yield Group(
        [_summary(experiment.title, standings)], at_tiers(*pools) if len(pools) == 1 else Scope(tiers=(NO_CHOICE,))
    )
    for pool in pools if len(pools) > 1 else ():
        own = [there for one in standings if (there := one.at(pool)).results]
        yield Group([_summary(f"{experiment.title}, {format_size(pool)} pool", own)], Scope(tiers=(pool,)))


def _summary(title: str, standings: Sequence[Standing]) -> Table:
    columns = {
        "Contender": [one.contender.label for one in standings],
        "Average": [words.change(one.ratio) for one in standings],
    }
    if any(one.headline for one in standings):
        columns["Interval"] = [standing.interval(one.headline) if one.headline else words.GAP for one in standings]
    pools = sorted({result.point.buffer_pool_bytes for one in standings for result in one.results})
    for pool in pools if len(pools) > 1 else ():
        columns[f"At {format_size(pool)}"] = [words.change(one.ratio_at(pool)) for one in standings]
    columns["Range over points"] = [one.extremes for one in standings]
    figures = range(1, len(columns))
    if any(one.headline for one in standings):
        columns["Verdict"] = [one.headline.verdict if one.headline else words.GAP for one in standings]
    if any(one.counts for one in standings):
        name = "Point by point" if "Verdict" in columns else "Verdict"
        columns[name] = [one.tally or "single runs" for one in standings]
    if any(one.cautions for one in standings):
        columns["Caution"] = [caution_text(one.cautions) or words.GAP for one in standings]
    rows = [Row(cells, one.contender) for one, *cells in zip(standings, *columns.values(), strict=True)]
    metric = METRICS[standings[0].results[0].metric].name
    return Table(f"{title}: {metric} against {standings[0].base.label}", list(columns), rows, figures)


def _points(study: Study, experiment: Experiment, base: ReportContender) -> Iterator[Block]:
    source = experiment.source
    rows = []
    for result in source.comparison(experiment.ids[base]).points:
        point = result.point
        here = (point.scenario, point.workload) == (experiment.scenario, experiment.workload)
        if here and result.metric == deciding_metric(point) and result.low is not None:
            contender = study.contender(source, result.contender)
            load = f"{point.threads:,}" + ("" if point.rate is None else f" at {point.rate:,} TPS")
            place = [contender.label, format_size(point.buffer_pool_bytes), load, METRICS[result.metric].name]
            outcome = [words.change(result.ratio), standing.interval(result), result.verdict]
            remarks = [result.method.word, caution_text(result.cautions)]
            outcome.append("; ".join(filter(None, remarks)) or words.GAP)
            rows.append(Row([*place, *outcome], contender, point.buffer_pool_bytes))
    if rows:
        columns = ["Contender", "Pool", "Threads", "Measure", "Difference", "Interval", "Verdict", "Caution"]
        yield Fold("The verdict at each point", [Table("", columns, rows, (1, 2, 4, 5))])
