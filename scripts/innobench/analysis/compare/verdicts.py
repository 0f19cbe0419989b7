"""Verdicts on contenders within one campaign, or on one campaign against another."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from innobench.analysis import failures
from innobench.analysis.compare import cautions, noise, remarks, stalls
from innobench.analysis.compare.gaps import gap_at, usable_points
from innobench.analysis.compare.judge import Design, Judged, judge
from innobench.analysis.compare.model import Caution, Comparison, ErrorRise, Gap, Headline, PointJudgement
from innobench.analysis.compare.notes import caveats, obstacle, shared_methods
from innobench.analysis.compare.pairs import Pair, find_contender, namesakes
from innobench.analysis.compare.ranking import rankings
from innobench.analysis.drills.table import with_drills
from innobench.analysis.method import Method
from innobench.analysis.metrics import DEFAULT_METRICS, goal_of, of_drill
from innobench.analysis.points import (
    ContenderResults,
    mean,
    order,
    results_of,
    tiers_of,
)
from innobench.analysis.slo.table import with_rates
from innobench.model.cell import Point
from innobench.model.manifest import Manifest
from innobench.results.reader import Campaign
from innobench.stats.risk import RISK
from innobench.util.errors import InputError

# The points at which each pair is judged on one metric.
Choice = dict[Pair, list[Point]]


def compare(
    campaign: Campaign,
    other: Campaign | None = None,
    *,
    baseline: str | None = None,
    margin: float | None = None,
    metrics: Sequence[str] = (),
) -> Comparison:
    """Set each contender against the baseline or, given `other`, against its namesake in `campaign`.

    `baseline` is a contender of `campaign`, by id, label or engine. A campaign with one contender gives no results.
    Where one of `metrics` was not measured, that is a gap. The default metrics are judged wherever they exist.
    """
    sides = results_of(campaign, metrics or of_drill((other or campaign).manifest.suite))
    if other is None:
        base = sides[find_contender(campaign, baseline or campaign.manifest.baseline).id]
        design = design_of([campaign.manifest], len(sides), margin)
        comparison = against(sides, base, margin, metrics).changed(sweep=rankings(sides.values(), design))
        return with_drills(with_rates(comparison, sides.values()), sides.values())
    newer = list(results_of(other, metrics).values())
    if baseline:
        pairs = [(side, sides[find_contender(campaign, baseline).id]) for side in newer]
    else:
        pairs = namesakes(newer, list(sides.values()))
    gaps = [
        Gap(contender=side.contender.label, point=None, reason="the baseline has no such contender", unlike=True)
        for side in newer
        if side not in dict(pairs)
    ]
    design = design_of([campaign.manifest, other.manifest], len(pairs) + 1, margin)
    comparison = compare_pairs(_everywhere(pairs), design, gaps, metrics)
    unused = [side.contender.label for side in sides.values() if side not in dict(pairs).values()]
    if unused and not baseline:
        comparison.notes.append(f"Only the baseline campaign has {', '.join(unused)}.")
    return with_drills(with_rates(comparison, newer, before=sides.values()), newer, before=sides.values())


def against(
    sides: dict[str, ContenderResults],
    base: ContenderResults,
    margin: float | None = None,
    metrics: Sequence[str] = (),
) -> Comparison:
    """The verdicts of one campaign against one of its contenders, without what no baseline changes."""
    pairs = [(side, base) for side in sides.values() if side is not base]
    return compare_pairs(_everywhere(pairs), design_of([base.campaign.manifest], len(sides), margin), [], metrics)


def _everywhere(pairs: Sequence[Pair]) -> dict[Pair, set[Point]]:
    return {(ours, theirs): {*ours.points, *theirs.points} for ours, theirs in pairs}


def design_of(manifests: Sequence[Manifest], contenders: int, margin: float | None) -> Design:
    margin = manifests[-1].margin if margin is None else margin
    if not 0 < margin < 1:
        raise InputError(f"the margin {margin:.0%} is not between 0% and 100%", "Give one such as --margin 5%.")
    looks = [_looks(manifest) for manifest in manifests if manifest.adaptive]
    return Design(margin, contenders, looks[-1] if looks else None, in_groups=bool(manifests[-1].groups))


def _looks(manifest: Manifest) -> tuple[int, int | None]:
    """The repeats after which an adaptive campaign first looks at its verdicts, and the cap on them if it is known."""
    if (first := manifest.suite.repeats) is None:
        return 2, None
    return max(first, 2), manifest.suite.caps.repeats or 2 * first


def compare_pairs(
    places: Mapping[Pair, Collection[Point]],
    design: Design,
    gaps: list[Gap],
    asked: Sequence[str],
    usual: Sequence[str] = DEFAULT_METRICS,
) -> Comparison:
    """Each pair at its points. Unless metrics are `asked` for, the `usual` ones and the goal are judged.

    A drill asks for its own.
    """
    pairs = list(places)
    asked = asked or next((of_drill(ours.campaign.manifest.suite) for ours, _ in pairs), ())
    goals = [goal for ours, theirs in pairs if (goal := goal_of(ours.campaign)) and goal == goal_of(theirs.campaign)]
    chosen: dict[str, Choice] = {metric: {} for metric in asked or (*usual, *goals)}
    rises: dict[Pair, list[ErrorRise]] = {}
    biases: dict[Pair, stalls.Biases] = {}
    for pair in pairs:
        ours, theirs = pair
        alike = []
        for point in sorted(places[pair], key=order):
            if not (unlike := obstacle(ours, theirs, point)):
                alike.append(point)
            if gap := gap_at(pair, point, unlike):
                gaps.append(gap)
        rises[pair] = list(_error_rises(pair, alike, len(pairs) * len(alike)))
        biases[pair] = stalls.biases(*pair, alike, design.margin)
        for metric, choice in chosen.items():
            choice[pair], left_out = usable_points(pair, alike, metric, asked=bool(asked))
            gaps += left_out
    design = replace(design, metrics=sum(any(choice.values()) for choice in chosen.values()))
    found = [
        result for metric, choice in chosen.items() for result in _judge_metric(choice, metric, design, rises, biases)
    ]
    found.sort(key=lambda result: pairs.index(result[0]))
    sides = list(dict.fromkeys(side for pair in pairs for side in pair))
    methods = sorted({method for pair in pairs for method in shared_methods(*pair)})
    method_notes = [*dict.fromkeys(method.note for method in methods if method.note), *cautions.on_restarts(sides)]
    warnings = [*cautions.on_builds(map(_labelled, pairs)), *cautions.explanations(sides)]
    warnings += cautions.on_swept_values(sides)
    on_stalls = dict(note for pair in pairs for note in stalls.explanations(biases[pair], _labelled(pair)))
    warnings += (note for note, is_caution in on_stalls.items() if is_caution)
    method_notes += (note for note, is_caution in on_stalls.items() if not is_caution)
    method_notes += stalls.on_leaving_turns(sides)
    named = {label: side for pair in pairs for label, side in reversed(_labelled(pair).items())}
    return Comparison(
        margin=design.margin,
        confidence=1 - RISK,
        adaptive=design.looks is not None,
        noise=noise.of_restarts(sides),
        noise_in_turns=noise.in_turns(pairs),
        metrics=list(chosen),
        headlines=[headline for _, headline, _ in found if headline],
        points=[result for _, _, results in found for result in results],
        gaps=gaps,
        notes=[*dict.fromkeys(note for pair in pairs for note in caveats(*pair)), *method_notes, *warnings],
        method_notes=method_notes,
        cautions=warnings,
        errors=[rise for pair in pairs for rise in rises[pair]],
        **remarks.of_sides(named),
    )


def _labelled(pair: Pair) -> dict[str, ContenderResults]:
    """The contender and then its baseline, by labels that differ."""
    ours, theirs = pair
    twins = ours.contender.label == theirs.contender.label
    return {ours.contender.label: ours, theirs.contender.label + (" (before)" if twins else ""): theirs}


def _error_rises(pair: Pair, points: Sequence[Point], comparisons: int) -> Iterator[ErrorRise]:
    """In either direction, since failed attempts also bend the baseline's figures."""
    both_ways = itertools.permutations(_labelled(pair).items())
    for ((label, side), (other_label, other)), point in itertools.product(both_ways, points):
        for rise in failures.rises(side.points[point].failures, other.points[point].failures, comparisons):
            yield ErrorRise(
                contender=side.contender.id,
                contender_label=label,
                other=other.contender.id,
                other_label=other_label,
                in_baseline=side is pair[1],
                point=point,
                **rise._asdict(),
            )


def _judge_metric(
    choice: Choice, metric: str, design: Design, rises: dict[Pair, list[ErrorRise]], biases: dict[Pair, stalls.Biases]
) -> Iterator[tuple[Pair, Headline | None, list[PointJudgement]]]:
    """The points of each method are judged apart. Within a campaign, all pairs are judged together."""
    measured = {(point, pair[0].points[point].method) for pair, points in choice.items() for point in points}
    methods = Counter(method for _, method in measured)
    blocks = all(ours.campaign is theirs.campaign for ours, theirs in choice)
    # The scatter of a server that was not restarted is too small to tell the others anything about their noise.
    together = [pair for pair in choice if blocks and all(side.contender.can.restart for side in pair)]
    groups = [together, *([pair] for pair in choice if pair not in together)]
    for method, group in itertools.product(sorted(methods), groups):
        of_pair = {pair: {point for point in choice[pair] if pair[0].points[point].method == method} for pair in group}
        if not (points := sorted(set().union(*of_pair.values()), key=order)):
            continue
        sides: dict[ContenderResults, set[Point]] = {}
        for (ours, theirs), usable in of_pair.items():
            for side in (theirs, ours):
                sides.setdefault(side, set()).update(usable)
        numbers = {side: number for number, side in enumerate(sides)}
        matches = {
            (numbers[ours], numbers[theirs]): [row for row, point in enumerate(points) if point in usable]
            for (ours, theirs), usable in of_pair.items()
        }
        repeats = sorted(set().union(*(side.repeats for side in sides)))
        values = np.full((len(sides), len(points), len(repeats)), np.nan)
        for table, (side, usable) in zip(values, sides.items(), strict=True):
            rows = [row for row, point in enumerate(points) if point in usable]
            table[rows] = side.table([points[row] for row in rows], metric, repeats)
        restarts = noise.of_unrestarted(group[0], choice, points, metric)
        tiers = tiers_of(points, group[0][0].campaign)
        own = replace(design, share=methods[method] / methods.total())
        found = judge(values, tiers, metric, own, blocks=blocks, restarts=restarts, matches=matches)
        for pair, judged in zip(group, found, strict=True):
            corrected = stalls.corrected(biases[pair], judged, points, metric, design.margin)
            yield (
                pair,
                *_records(pair, points, metric, corrected, partial(_cautions, pair, rises[pair], biases[pair]), method),
            )


def _cautions(pair: Pair, rises: Sequence[ErrorRise], biases: stalls.Biases, points: Sequence[Point]) -> list[Caution]:
    sides = _labelled(pair)
    return [*stalls.cautions_at(biases, list(sides), points), *cautions.of_pair(sides, points, rises)]


def _records(
    pair: Pair,
    points: Sequence[Point],
    metric: str,
    judged: Judged,
    cautions_at: Callable[[Sequence[Point]], list[Caution]],
    method: Method,
) -> tuple[Headline | None, list[PointJudgement]]:
    ours, theirs = pair
    label, baseline_label = _labelled(pair)
    who: dict[str, Any] = {
        "metric": metric,
        "contender": ours.contender.id,
        "contender_label": label,
        "baseline": theirs.contender.id,
        "baseline_label": baseline_label,
        "paired": judged.paired,
        "interleaved": method.interleaved,
    }
    results = []
    for point, judgement in zip(points, judged.points, strict=True):
        if judgement:
            # Each side's mean is over the repeats that the ratio rests on.
            new, old = (side.points[point].values[metric] for side in (ours, theirs))
            used = new.keys() & old.keys() if judged.paired else new.keys() | old.keys()
            value, base = (mean([figures[repeat] for repeat in figures if repeat in used]) for figures in (new, old))
            fields: dict[str, Any] = dict(judgement) | who | {"cautions": cautions_at([point])}
            results.append(PointJudgement(**fields, point=point, value=value, baseline_value=base))
    if not judged.headline:
        return None, results
    seen = cautions_at([result.point for result in results])
    return Headline(**dict(judged.headline) | who, cautions=seen, points=judged.headline_points), results
