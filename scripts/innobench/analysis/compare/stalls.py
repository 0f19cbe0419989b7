"""What follows for a verdict if turns have hidden the waits of one side, and the point was not measured alone.

That is so for small waits. Large ones remain only where the user insisted on turns, or in a part of a campaign.
"""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from innobench.analysis import hidden_waits, raw
from innobench.analysis.compare.judge import Judged, verdict_of
from innobench.analysis.compare.model import CAUTION_NAMES, Caution, Judgement
from innobench.analysis.compare.places import where
from innobench.analysis.hidden_waits import HiddenWaits
from innobench.analysis.metrics import METRICS
from innobench.analysis.points import ContenderResults
from innobench.model.cell import Point
from innobench.util.grouping import grouped

# For each point where it matters, by how much turns may have flattered the contender beside its baseline.
Gains = Mapping[Point, float]


def _by_repeat(side: ContenderResults, point: Point) -> dict[int, HiddenWaits]:
    return {cell.repeat: found for cell in side.points[point].valid if (found := raw.hidden_waits(side.campaign, cell))}


def gains(ours: ContenderResults, theirs: ContenderResults, points: Sequence[Point], margin: float) -> Gains:
    found = {}
    for point in points:
        new, old = _by_repeat(ours, point), _by_repeat(theirs, point)
        pairs = [(new[repeat], old[repeat]) for repeat in sorted(new.keys() & old.keys())]
        gain = hidden_waits.gain(pairs, ours.contender.engine, theirs.contender.engine)
        if abs(gain) > hidden_waits.tolerance(margin):
            found[point] = gain
    return found


def _stretched(judgement: Judgement | None, gain: float, metric: str, margin: float) -> Judgement | None:
    if not (gain and judgement):
        return judgement
    # How a wait moves a percentile is not known, so only throughput gets another ratio.
    if METRICS[metric].is_load:
        judgement = judgement.changed(ratio=judgement.ratio * math.exp(-gain))
    if not (judgement.low and judgement.high):
        return judgement
    sign = METRICS[metric].sign
    factor = math.exp(-sign * hidden_waits.DOUBT * gain)
    low, high = judgement.low * min(factor, 1), judgement.high * max(factor, 1)
    centre, half = (math.log(high) + math.log(low)) / 2, (math.log(high) - math.log(low)) / 2
    verdict = verdict_of(sign * centre, half, -math.log1p(-margin))
    return judgement.changed(low=low, high=high, verdict=verdict, repeats_needed=None)


def corrected(found: Gains, judged: Judged, points: Sequence[Point], metric: str, margin: float) -> Judged:
    """Each interval covers both what was measured and what runs alone would give."""
    if not METRICS[metric].has_waits:
        return judged
    each = [found.get(point, 0) for point in points]
    overall = statistics.fmean([gain for gain, result in zip(each, judged.points, strict=True) if result] or [0])
    return replace(
        judged,
        points=[_stretched(result, gain, metric, margin) for result, gain in zip(judged.points, each, strict=True)],
        headline=_stretched(judged.headline, overall, metric, margin),
    )


def _flattered(found: Gains, labels: Sequence[str]) -> dict[str, list[Point]]:
    """`labels` are those of the contender and of its baseline."""
    sides = {label: [at for at in found if found[at] * sign > 0] for label, sign in zip(labels, (1, -1), strict=True)}
    return {label: points for label, points in sides.items() if points}


def _large(found: Gains) -> Gains:
    return {point: gain for point, gain in found.items() if abs(gain) > hidden_waits.MOST_CORRECTED}


def cautions_at(found: Gains, labels: Sequence[str], points: Sequence[Point]) -> list[Caution]:
    whose = [label for label, own in _flattered(_large(found), labels).items() if set(own) & set(points)]
    return [Caution(kind="hidden-stalls", contenders=whose)] if whose else []


def explanations(found: Gains, sides: Mapping[str, ContenderResults]) -> Iterator[tuple[str, bool]]:
    """Sentences, each with whether it is a caution."""
    for label, points in _flattered(found, list(sides)).items():
        most = math.expm1(min(max(abs(found[point]) for point in points), 10))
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
        yield f"The contenders ran alone, and not in turns, {place}: {reason}."
