"""What follows for a verdict if turns have hidden the waits of one side, and the point was not measured alone.

That is so for small waits. Large ones remain only where the user insisted on turns, or in a part of a campaign.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from innobench.analysis import hidden_waits, raw
from innobench.analysis.compare.judge import Judged, verdict_of
from innobench.analysis.compare.model import CAUTION_NAMES, Caution, Judgement
from innobench.analysis.compare.places import where
from innobench.analysis.hidden_waits import Bias, HiddenWaits
from innobench.analysis.metrics import METRICS
from innobench.analysis.points import ContenderResults
from innobench.model.cell import Point
from innobench.util.grouping import grouped

# For each point where it matters.
Biases = Mapping[Point, Bias]


def _by_repeat(side: ContenderResults, point: Point) -> dict[int, HiddenWaits]:
    return {cell.repeat: found for cell in side.points[point].valid if (found := raw.hidden_waits(side.campaign, cell))}


def biases(ours: ContenderResults, theirs: ContenderResults, points: Sequence[Point], margin: float) -> Biases:
    found = {}
    for point in points:
        new, old = _by_repeat(ours, point), _by_repeat(theirs, point)
        pairs = [(new[repeat], old[repeat]) for repeat in sorted(new.keys() & old.keys())]
        bias = hidden_waits.bias(pairs, ours.contender.engine, theirs.contender.engine)
        if bias.size > hidden_waits.tolerance(margin):
            found[point] = bias
    return found


def _stretched(judgement: Judgement | None, bias: Bias, metric: str, margin: float) -> Judgement | None:
    if not (bias.size and judgement):
        return judgement
    # How a wait moves a percentile is not known, so only throughput gets another ratio.
    if METRICS[metric].is_load:
        judgement = judgement.changed(ratio=judgement.ratio * math.exp(-bias.gain))
    if not (judgement.low and judgement.high):
        return judgement
    sign = METRICS[metric].sign
    factor, either_way = math.exp(-sign * hidden_waits.DOUBT * bias.gain), math.exp(bias.unsure)
    low, high = judgement.low * min(factor, 1) / either_way, judgement.high * max(factor, 1) * either_way
    centre, half = (math.log(high) + math.log(low)) / 2, (math.log(high) - math.log(low)) / 2
    verdict = verdict_of(sign * centre, half, -math.log1p(-margin))
    return judgement.changed(low=low, high=high, verdict=verdict, repeats_needed=None)


def corrected(found: Biases, judged: Judged, points: Sequence[Point], metric: str, margin: float) -> Judged:
    """Each interval covers both what was measured and what runs alone would give."""
    if not METRICS[metric].has_waits:
        return judged
    each = [found.get(point, Bias()) for point in points]
    used = [bias for bias, result in zip(each, judged.points, strict=True) if result] or [Bias()]
    overall = Bias(fmean(bias.gain for bias in used), fmean(bias.unsure for bias in used))
    return replace(
        judged,
        points=[_stretched(result, bias, metric, margin) for result, bias in zip(judged.points, each, strict=True)],
        headline=_stretched(judged.headline, overall, metric, margin),
    )


def _flattered(found: Biases, labels: Sequence[str]) -> dict[str, list[Point]]:
    """`labels` are those of the contender and of its baseline."""
    signs = zip(labels, (1, -1), strict=True)
    sides = {label: [at for at, bias in found.items() if bias.unsure or bias.gain * sign > 0] for label, sign in signs}
    return {label: points for label, points in sides.items() if points}


def _large(found: Biases) -> Biases:
    return {point: bias for point, bias in found.items() if bias.size > hidden_waits.MOST_CORRECTED}


def cautions_at(found: Biases, labels: Sequence[str], points: Sequence[Point]) -> list[Caution]:
    whose = [label for label, own in _flattered(_large(found), labels).items() if set(own) & set(points)]
    return [Caution(kind="hidden-stalls", contenders=whose)] if whose else []


def explanations(found: Biases, sides: Mapping[str, ContenderResults]) -> Iterator[tuple[str, bool]]:
    """Sentences, each with whether it is a caution."""
    if unsure := [point for point, bias in found.items() if bias.unsure]:
        place = where(unsure, next(iter(sides.values())).points)
        advice = "Transactions last longer than a turn, so the intervals are wider. Run again with --no-interleave."
        yield f"{CAUTION_NAMES['hidden-stalls']} {place}. {advice}", True
    for label, points in _flattered({at: bias for at, bias in found.items() if bias.gain}, list(sides)).items():
        most = math.expm1(min(max(found[point].size for point in points), 10))
        whose = f"{label} {where(points, sides[label].points)}"
        if _large(found).keys() & set(points):
            rough = f"The TPS ratio is corrected by up to {most:.0%}, which is only a rough estimate."
            yield f"{CAUTION_NAMES['hidden-stalls']} on {whose}. {rough} Run again with --no-interleave.", True
        else:
            yield f"Turns hid some waits of {whose}, so the TPS ratio is corrected by up to {most:.0%}.", False


def on_leaving_turns(sides: Sequence[ContenderResults]) -> Iterator[str]:
    left = dict.fromkeys(entry for side in sides for entry in side.campaign.manifest.left_turns)
    for reason, alike in grouped(left, lambda entry: entry.reason).items():
        place = where([entry.point for entry in alike], {point for side in sides for point in side.points})
        yield f"The contenders are measured alone, and not in turns, {place}: {reason}."
