"""How one contender stands against another in one experiment. Only a verdict of `compare` may call a winner."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from innobench.analysis.compare.model import Caution, Headline, Judgement, PointJudgement
from innobench.analysis.metrics import METRICS
from innobench.report import words
from innobench.report.points import Experiment, ReportContender, ReportPoint
from innobench.util.grouping import grouped
from innobench.util.text import count, listing

VERDICTS = ("faster", "slower", "equivalent", "inconclusive")


def interval(judgement: Judgement) -> str:
    return words.bounds(judgement.low, judgement.high, words.change)


@dataclass(frozen=True)
class Standing:
    """`headline` is the verdict on the whole.

    It is None for single runs, if it covers other experiments too, and if its points differ in method.
    """

    contender: ReportContender
    base: ReportContender
    results: Sequence[PointJudgement]
    headline: Headline | None
    margin: float

    @property
    def ratio(self) -> float:
        return self.headline.ratio if self.headline else statistics.geometric_mean(one.ratio for one in self.results)

    def ratio_at(self, pool: int) -> float | None:
        return own.ratio if (own := self.at(pool)).results else None

    def at(self, pool: int) -> "Standing":
        """Within one tier, which has no verdict of its own."""
        return replace(
            self, results=[one for one in self.results if one.point.buffer_pool_bytes == pool], headline=None
        )

    @property
    def extremes(self) -> str:
        ratios = [result.ratio for result in self.results]
        return words.span(words.change(min(ratios)), words.change(max(ratios)))

    @property
    def counts(self) -> Counter[str]:
        return Counter(result.verdict for result in self.results if result.low is not None)

    @property
    def cautions(self) -> list[Caution]:
        kinds = grouped((one for result in self.results for one in result.cautions), lambda one: one.kind)
        return [
            Caution(kind=kind, contenders=list(dict.fromkeys(name for one in own for name in one.contenders)))
            for kind, own in kinds.items()
        ]

    @property
    def tally(self) -> str:
        counts = self.counts
        return listing(f"{name} at {counts[name]}" for name in VERDICTS if counts[name])

    @property
    def sentence(self) -> str:
        points = count(len(self.results), "point")
        if self.headline:
            mixed = f" Point by point, it is {self.tally}." if set(self.counts) - {self.headline.verdict} else ""
            return sentence(self.headline, self.contender.label, self.base.label, self.margin) + mixed
        if self.counts:
            return f"Against {self.base.label}, {self.contender.label} is {self.tally} of {points}."
        amount = _amount(self.ratio, self.results[0].metric)
        spread = f", on average over {points} (from {self.extremes})" if len(self.results) > 1 else ""
        return f"{self.contender.label} measured {amount} than {self.base.label}{spread}."


def _amount(ratio: float, metric: str) -> str:
    return f"{words.percent(abs(ratio - 1))} {'higher' if ratio >= 1 else 'lower'} {METRICS[metric].name}"


def sentence(headline: Headline, label: str, base: str, margin: float) -> str:
    opening = {
        "faster": f"{label} is faster than {base}",
        "slower": f"{label} is slower than {base}",
        "equivalent": f"{label} is equivalent to {base}, within a margin of {margin * 100:g}%",
        "inconclusive": f"{label} and {base} cannot be told apart",
    }[headline.verdict]
    size = f"{_amount(headline.ratio, headline.metric)} over {headline.extent}"
    advice = f" About {headline.repeats_needed} repeats should settle it." if headline.repeats_needed else ""
    return f"{opening}: {size} (interval: {interval(headline)}).{advice}"


def standings(experiment: Experiment, base: ReportContender) -> dict[ReportContender, Standing]:
    """By throughput, or by p95 latency if all the load was at fixed rates."""
    source = experiment.source
    comparison = source.comparison(experiment.ids[base])
    metric = "tps" if experiment.curves else "p95_ms"
    here = (experiment.scenario, experiment.workload, metric)
    results = [one for one in comparison.points if (one.point.scenario, one.point.workload, one.metric) == here]
    headlines = [one for one in comparison.headlines if one.low is not None and source.has_one_experiment]
    found = {}
    for contender in experiment.contenders:
        name = experiment.ids[contender]
        if own := [result for result in results if result.contender == name]:
            headline = next((one for one in headlines if all(map(one.covers, own))), None)
            found[contender] = Standing(contender, base, own, headline, comparison.margin)
    return found


def fewer_repeats(result: PointJudgement, *points: ReportPoint) -> str:
    """Where a cell is lost, its partner counts in a mean but not in the ratio."""
    if not result.paired or all(len(point.valid) == result.repeats for point in points):
        return ""
    figures = f"{words.number(result.value)} against {words.number(result.baseline_value)}"
    return f" ({figures} in the {count(result.repeats, 'repeat')} that both have)"


def judged(point: ReportPoint, base: ReportPoint) -> PointJudgement | None:
    """The verdict on two points, if they share a point."""
    if (point.pool, point.threads, point.rate) != (base.pool, base.threads, base.rate):
        return None
    ids = point.experiment.ids
    return point.experiment.source.judgement(ids[point.contender], ids[base.contender], point.point, "tps")
