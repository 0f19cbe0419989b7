"""Each contender against the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from innobench.analysis.compare.model import (
    CAUTION_NAMES,
    Caution,
    Comparison,
    PointJudgement,
    caution_text,
    deciding_metric,
    rise_sentences,
)
from innobench.analysis.method import method_of
from innobench.analysis.metrics import DEFAULT_METRICS, METRICS
from innobench.report import standing, words
from innobench.report.document import Block, Claim, Fold, Group, Row, Section, Table, Text, row_of
from innobench.report.findings import finding, in_scope, with_parts
from innobench.report.points import Experiment, ReportContender, ReportPoint
from innobench.report.scope import FIRST_METRIC, NO_CHOICE, Scope, by_tier, within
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
        for base, chosen in study.baselines(source):
            found: list[Claim] = []
            if notes := _notes(source, experiments[0].against(base), len(study.sources) > 1):
                blocks.append(Group(notes, chosen))
            for metric, shown in _metrics(experiments):
                if len(experiments) > 1 or len(set(map(method_of, source.campaign.keys))) > 1:
                    found += in_scope(_overall(study, source, experiments, base, metric), shown)
                for experiment in experiments:
                    if standings := list(standing.standings(experiment, base, metric).values()):
                        found += in_scope(_by_tier(experiment, base, standings), shown)
                        tables = _tables(study, experiment, standings, metric)
                        blocks.append(Group(tables, within(experiment) & chosen & shown))
            found += [claim for experiment in experiments for claim in _errors(study, experiment, base)]
            claims += [replace(claim, scope=claim.scope & chosen) for claim in found]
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


def _notes(source: Source, comparison: Comparison, named: bool) -> list[Block]:
    """Where the contenders left their turns, and which ratios are corrected. Each method has its note elsewhere."""
    of_methods = {result.method.note for result in comparison.points}
    whose = f"{source.name}: " if named else ""
    stalls = [text for text in comparison.cautions if text.startswith(CAUTION_NAMES["hidden-stalls"])]
    return [
        *(Text(whose + text, "note") for text in comparison.method_notes if text not in of_methods),
        *(Text(f"{whose}Caution: {text}", "warning") for text in stalls),
    ]


def _metrics(experiments: Sequence[Experiment]) -> Iterator[tuple[str, Scope]]:
    """The metrics to judge by, and the reader's choices that show each. An empty one is whichever decides."""
    measured = {metric for experiment in experiments for point in experiment.points for metric in point.means}
    others = [metric for metric in DEFAULT_METRICS if metric != FIRST_METRIC and metric in measured]
    yield "", Scope(metrics=(FIRST_METRIC, *sorted(measured - {FIRST_METRIC, *others})))
    yield from ((metric, Scope(metrics=(metric,))) for metric in others)


def _judged(experiments: Sequence[Experiment], results: Sequence[PointJudgement]) -> list[ReportPoint]:
    """The points on both sides of these results."""
    places = {(name, result.point) for result in results for name in (result.contender, result.baseline)}
    return [
        point for experiment in experiments for point in experiment.points if (point.entry.id, point.point) in places
    ]


def _covers(experiments: Sequence[Experiment], results: Sequence[PointJudgement]) -> str:
    planned = [point.point for experiment in experiments for point in experiment.points]
    alike = [point for point in planned if METRICS[results[0].metric].applies_at(point)]
    return words.coverage([result.point for result in results], alike)


def _overall(
    study: Study, source: Source, experiments: Sequence[Experiment], base: ReportContender, metric: str
) -> Iterator[Claim]:
    """One for each contender and method."""
    comparison = experiments[0].against(base)
    metric = metric or ("tps" if any(experiment.curves for experiment in experiments) else "p95_ms")
    together = "together" if len(study.sources) == 1 else f"of {source.name} together"
    for headline in comparison.headlines:
        if headline.metric == metric and headline.low is not None:
            contender = study.contender(source, headline.contender)
            results = [result for result in comparison.points if headline.covers(result)]
            results = [result for result in results if result.low is not None] or results
            pools = {result.point.buffer_pool_bytes for result in results}
            scope = Scope(tiers=(NO_CHOICE, *(pools if len(pools) == 1 else ())), all_of=(contender.index,))
            covered = [one for one in experiments if any(one.has(result.point) for result in results)]
            left_out = listing(one.title for one in experiments if one not in covered)
            topic = f"{'Some' if left_out else 'All'} workloads {together}" if covered[1:] else covered[0].title
            text = Standing(contender, base, results, headline, comparison.margin).sentence
            text += f" This leaves out {left_out}." if left_out else ""
            claim = finding(topic, "Verdict", text, _judged(covered, results), scope)
            yield replace(claim, covers=_covers(covered, results))


def _in_tiers(standings: Sequence[Standing]) -> Iterator[tuple[list[int], Scope, list[Standing]]]:
    """Over all tiers, and in each that the filter can choose."""
    for pools, scope in by_tier(result.point.buffer_pool_bytes for rival in standings for result in rival.results):
        there = standings if pools[1:] else (rival.at(pools[0]) for rival in standings)
        yield pools, scope, [rival for rival in there if rival.results]


def _by_tier(experiment: Experiment, base: ReportContender, standings: Sequence[Standing]) -> Iterator[Claim]:
    for pools, scope, there in _in_tiers(standings):
        points = [point for point in experiment.points if point.pool in pools]
        yield from in_scope(_claims(experiment, base, there, points), scope)


def _claims(
    experiment: Experiment, base: ReportContender, standings: Sequence[Standing], points: Sequence[ReportPoint]
) -> Iterator[Claim]:
    """They name the baseline even when it is hidden, which it can be only if the reader chose it."""
    lead = "Verdict" if any(rival.counts for rival in standings) else "Average"
    if len(standings) <= _MOST_SENTENCES:
        for rival in standings:
            pair = [point for point in points if point.contender in (rival.contender, base)]
            claim = finding(experiment.title, lead, rival.sentence, pair, Scope(all_of=(rival.contender.index,)))
            yield replace(claim, covers=_covers([experiment], rival.results))
        return
    ranked = sorted(standings, key=lambda rival: -rival.ratio)
    parts = [
        f"{kind}: {listing(f'{rival.contender.label} ({words.change(rival.ratio)})' for rival in rivals)}."
        for kind, rivals in grouped(ranked, _kind).items()
    ]
    metric = METRICS[standings[0].results[0].metric].name
    opening = f"These are differences in {metric} from {base.label}, averaged over all points."
    scope = Scope(all_of=tuple(rival.contender.index for rival in standings))
    whole = finding(experiment.title, lead, " ".join([opening, *parts]), points, scope)
    covers = _covers([experiment], [result for rival in standings for result in rival.results])
    each = {rival.contender: f"{words.change(rival.ratio)} ({_kind(rival).lower()})." for rival in ranked}
    yield from with_parts(replace(whole, covers=covers), opening, each)


def _errors(study: Study, experiment: Experiment, base: ReportContender) -> Iterator[Claim]:
    rises = [rise for rise in experiment.against(base).errors if experiment.has(rise.point)]
    for name, found in grouped(rises, lambda rise: rise.contender).items():
        contender = study.contender(experiment.source, name)
        for pools, scope in by_tier(rise.point.buffer_pool_bytes for rise in found):
            there = [rise for rise in found if rise.point.buffer_pool_bytes in pools]
            # Where the baseline has more errors, the finding is about its rivals.
            rivals = grouped(
                there,
                lambda rise: study.contender(experiment.source, rise.other if rise.in_baseline else rise.contender),
            )
            points = [point for point in experiment.points_of(base, *rivals) if point.pool in pools]
            needed = scope & Scope(all_of=tuple(rival.index for rival in rivals))
            whole = finding(experiment.title, "Verdict", " ".join(rise_sentences(there)), points, needed)
            parts = {rival: " ".join(rise_sentences(own, 1)) for rival, own in rivals.items()}
            opening = f"{contender.label} has more failed attempts than these:"
            yield from with_parts(replace(whole, covers=words.pools(pools)), opening, parts)


def _kind(rival: Standing) -> str:
    if rival.is_split:
        return "Faster at some points and slower at others"
    if rival.headline:
        return rival.verdict.capitalize()
    if not rival.counts:
        return "Measured once"
    decided = [name for name in ("faster", "slower") if rival.counts[name]]
    return f"{decided[0].capitalize()} at some points" if decided else "Neither faster nor slower anywhere"


def _tables(study: Study, experiment: Experiment, standings: Sequence[Standing], metric: str) -> list[Block]:
    """A caution that every row would have stands once, under the tables."""
    results = [result for rival in standings for result in rival.results]
    of_both = [{caution.kind for caution in result.cautions if caution.contenders[1:]} for result in results]
    shared = [caution for caution in results[0].cautions if caution.kind in set.intersection(*of_both)]
    blocks: list[Block] = []
    for place, (pools, scope, there) in enumerate(_in_tiers(standings)):
        title = f"{experiment.title}, {words.pools(pools)}" if place else experiment.title
        blocks.append(Group([_summary(title, there, shared)], scope))
    blocks += _points(study, experiment, standings[0].base, metric, shared)
    return [*blocks, Text(f"Caution for every row: {caution_text(shared)}.", "note")] if shared else blocks


def _unsaid(cautions: Sequence[Caution], said: Sequence[Caution]) -> str:
    kinds = {caution.kind for caution in said}
    return caution_text([caution for caution in cautions if caution.kind not in kinds])


def _summary(title: str, standings: Sequence[Standing], said: Sequence[Caution]) -> Table:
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
        columns["Verdict"] = [rival.verdict for rival in standings]
    if any(rival.counts for rival in standings):
        name = "Point by point" if "Verdict" in columns else "Verdict"
        columns[name] = [rival.tally or "single runs" for rival in standings]
    if any(cautions := [_unsaid(rival.cautions, said) for rival in standings]):
        columns["Caution"] = [text or words.GAP for text in cautions]
    rows = [Row(cells, rival.contender) for rival, *cells in zip(standings, *columns.values(), strict=True)]
    metric = METRICS[standings[0].results[0].metric].name
    return Table(f"{title}: {metric} against {standings[0].base.label}", list(columns), rows, figures)


def _points(
    study: Study, experiment: Experiment, base: ReportContender, metric: str, said: Sequence[Caution]
) -> Iterator[Block]:
    rows = []
    for result in experiment.against(base).points:
        point = result.point
        if experiment.has(point) and result.metric == (metric or deciding_metric(point)) and result.low is not None:
            contender = study.contender(experiment.source, result.contender)
            place = [format_size(point.buffer_pool_bytes), words.load(point), METRICS[result.metric].name]
            outcome = [words.change(result.ratio), standing.interval(result), result.verdict]
            remarks = [result.method.word, _unsaid(result.cautions, said)]
            outcome.append("; ".join(filter(None, remarks)) or words.GAP)
            rows.append(row_of(contender, *place, *outcome, pool=point.buffer_pool_bytes))
    if rows:
        columns = ["Contender", "Pool", "Threads", "Measure", "Difference", "Interval", "Verdict", "Caution"]
        yield Fold("The verdict at each point", [Table("", columns, rows, (1, 2, 4, 5))])
