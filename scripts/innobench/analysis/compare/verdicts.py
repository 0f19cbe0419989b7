"""Verdicts on contenders within one campaign, or on one campaign against another."""

import math
from collections.abc import Sequence

import numpy as np

from innobench.analysis.compare import cautions
from innobench.analysis.compare.judge import Design, judge
from innobench.analysis.compare.model import METRIC_NAMES, Comparison, Gap, Headline, Metric, PointJudgement
from innobench.analysis.compare.notes import caveats, obstacle
from innobench.analysis.points import ContenderResults, mean, order, results_of, tiers_of
from innobench.errors import InputError, nearest
from innobench.results.model import Manifest, Point
from innobench.results.reader import Campaign
from innobench.results.sysbench import CLIPPED_MS
from innobench.steady.detectable import RISK
from innobench.text import count

Pair = tuple[ContenderResults, ContenderResults]


def compare(
    campaign: Campaign, other: Campaign | None = None, *, baseline: str | None = None, margin: float | None = None
) -> Comparison:
    """Set each contender against the baseline or, given `other`, against its namesake in `campaign`.

    `baseline` is a contender of `campaign`, by id, label or engine. A campaign with one contender gives no results.
    """
    sides = results_of(campaign)
    if other is None:
        base = _find(sides, baseline or campaign.manifest.baseline)
        pairs = [(side, base) for side in sides.values() if side is not base]
        return _compare(pairs, _design([campaign.manifest], len(sides), margin), [])
    newer = list(results_of(other).values())
    pairs = [(side, _find(sides, baseline)) for side in newer] if baseline else _namesakes(newer, list(sides.values()))
    gaps = [
        Gap(contender=side.contender.label, point=None, reason="the baseline has no such contender", unlike=True)
        for side in newer
        if not any(side is ours for ours, _ in pairs)
    ]
    comparison = _compare(pairs, _design([campaign.manifest, other.manifest], len(pairs) + 1, margin), gaps)
    unused = [side.contender.label for side in sides.values() if not any(side is theirs for _, theirs in pairs)]
    if unused and not baseline:
        comparison.notes.append(f"Only the baseline campaign has {', '.join(unused)}.")
    return comparison


def _find(sides: dict[str, ContenderResults], wanted: str | None) -> ContenderResults:
    if not sides:
        raise InputError("the campaign has no contenders", "Restore its manifest.json from a copy.")
    if wanted is None:
        return next(iter(sides.values()))
    word = wanted.lower()
    named = [side for side in sides.values() if word in (side.contender.id.lower(), side.contender.label.lower())]
    found = named or [side for side in sides.values() if f"{side.contender.engine.id}.".startswith(f"{word}.")]
    if len(found) == 1:
        return found[0]
    if found:
        labels = ", ".join(side.contender.label for side in found)
        raise InputError(f"the baseline {wanted} could be any of {labels}", "Give one of these labels.")
    known = [side.contender.label for side in sides.values()]
    raise InputError(f"the campaign has no contender {wanted} to use as the baseline", nearest(wanted, known))


def _namesakes(newer: list[ContenderResults], older: list[ContenderResults]) -> list[Pair]:
    """Pair by label. If that leaves one contender on each side, as after an upgrade, those two form a pair."""
    unused = {side.contender.label: side for side in older}
    pairs = [(side, unused.pop(side.contender.label)) for side in newer if side.contender.label in unused]
    left = [side for side in newer if not any(side is ours for ours, _ in pairs)]
    if len(left) == 1 and len(unused) == 1:
        pairs.append((left[0], unused.popitem()[1]))
    elif not pairs and len(older) == 1:
        pairs = [(side, older[0]) for side in newer]
    return pairs


def _design(manifests: Sequence[Manifest], contenders: int, margin: float | None) -> Design:
    margin = manifests[-1].margin if margin is None else margin
    if not 0 < margin < 1:
        raise InputError(f"the margin {margin:.0%} is not between 0% and 100%", "Give one such as --margin 5%.")
    looks = [_looks(manifest) for manifest in manifests if manifest.adaptive]
    return Design(margin, contenders, looks[-1] if looks else None)


def _looks(manifest: Manifest) -> tuple[int, int | None]:
    """The repeats after which an adaptive campaign first looks at its verdicts, and the cap on them if it is known."""
    if (first := manifest.suite.repeats) is None:
        return 2, None
    return max(first, 2), manifest.suite.caps.repeats or 2 * first


def _compare(pairs: Sequence[Pair], design: Design, gaps: list[Gap]) -> Comparison:
    headlines: list[Headline] = []
    results: list[PointJudgement] = []
    for ours, theirs in pairs:
        alike = []
        for point in sorted({*ours.points, *theirs.points}, key=order):
            if not (unlike := obstacle(ours, theirs, point)):
                alike.append(point)
            if reason := unlike or _losses(ours, theirs, point):
                gaps.append(Gap(contender=ours.contender.label, point=point, reason=reason, unlike=bool(unlike)))
        for metric in METRIC_NAMES:
            # At a fixed rate the throughput is the offered load, which would only dilute the headline.
            points = [point for point in alike if metric != "tps" or point.rate is None]
            clipped = [
                point for point in points if any(side.points[point].is_clipped(metric) for side in (ours, theirs))
            ]
            gaps += [_clipped(ours, point, metric) for point in clipped]
            headline, found = _judge_pair(ours, theirs, [one for one in points if one not in clipped], metric, design)
            headlines += [headline] if headline else []
            results += found
    sides = list(dict.fromkeys(side for pair in pairs for side in pair))
    return Comparison(
        margin=design.margin,
        confidence=1 - RISK,
        adaptive=design.looks is not None,
        noise=_noise(sides),
        headlines=headlines,
        points=results,
        gaps=gaps,
        notes=[*caveats(pairs), *cautions.explanations(sides)],
    )


def _clipped(ours: ContenderResults, point: Point, metric: Metric) -> Gap:
    reason = (
        f"{METRIC_NAMES[metric]} gets no verdict, since sysbench's percentiles stop at {CLIPPED_MS:,.0f} ms "
        "and that figure is only a lower bound"
    )
    return Gap(contender=ours.contender.label, point=point, reason=reason, unlike=False, metric=metric)


def _losses(ours: ContenderResults, theirs: ContenderResults, point: Point) -> str:
    parts = []
    for result, whose in ((ours.points[point], ""), (theirs.points[point], " of the baseline")):
        for status, cells in result.lost.items():
            why = f" ({'; '.join(result.causes[:3])})" if status == "failed" and result.causes else ""
            parts.append(count(cells, f"{status} cell") + whose + why)
    return ", ".join(parts)


def _judge_pair(
    ours: ContenderResults, theirs: ContenderResults, points: Sequence[Point], metric: Metric, design: Design
) -> tuple[Headline | None, list[PointJudgement]]:
    repeats = sorted(ours.repeats | theirs.repeats)
    tables = ours.table(points, metric, repeats), theirs.table(points, metric, repeats)
    judged = judge(*tables, tiers_of(points), metric, design, blocks=ours.campaign is theirs.campaign)
    twins = ours.contender.label == theirs.contender.label
    baseline_label = theirs.contender.label + (" (before)" if twins else "")
    sides = {ours.contender.label: ours, baseline_label: theirs}
    who = {
        "metric": metric,
        "contender": ours.contender.id,
        "contender_label": ours.contender.label,
        "baseline": theirs.contender.id,
        "baseline_label": baseline_label,
        "paired": judged.paired,
    }
    results = []
    for point, judgement in zip(points, judged.points, strict=True):
        if judgement:
            # Each side's mean is over the repeats that the ratio rests on.
            new, old = (side.points[point].values[metric] for side in (ours, theirs))
            used = new.keys() & old.keys() if judged.paired else new.keys() | old.keys()
            value, base = (mean([own[repeat] for repeat in own if repeat in used]) for own in (new, old))
            own = dict(judgement) | who | {"cautions": cautions.of_pair(sides, [point])}
            results.append(PointJudgement(**own, point=point, value=value, baseline_value=base))
    if not judged.headline:
        return None, results
    whole = dict(judged.headline) | who | {"cautions": cautions.of_pair(sides, [one.point for one in results])}
    return Headline(**whole, points=judged.headline_points), results


def _noise(sides: Sequence[ContenderResults]) -> float | None:
    """The pooled standard deviation of log throughput between repeats."""
    squares, freedom = 0.0, 0
    for side in sides:
        for point, result in side.points.items():
            if point.rate is None and len(values := list(result.values["tps"].values())) > 1:
                squares += float(np.log(values).var()) * len(values)
                freedom += len(values) - 1
    return math.sqrt(squares / freedom) if freedom else None
