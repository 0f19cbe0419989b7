"""What each contender measured at each point. Every table, chart and verdict takes its figures from here."""

import math
import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from innobench.analysis import raw
from innobench.analysis.failures import Tallies, tallies
from innobench.analysis.method import Method, method_of
from innobench.analysis.metrics import METRICS, goal_of
from innobench.model.cell import CellKey, Point
from innobench.model.contender import Contender
from innobench.model.vm import NO_MEASUREMENT
from innobench.results.reader import Campaign
from innobench.results.sysbench import is_clipped
from innobench.stats.estimate import Estimate, by_point
from innobench.stats.restarts import RestartNoise
from innobench.stats.risk import RISK
from innobench.stats.variance import Floats, Integers
from innobench.util.grouping import grouped
from innobench.util.text import count

# In logarithms. Two noisy repeats can give an interval too wide for a float.
_WIDEST_INTERVAL = 50.0
_CLIPPED = f"{raw.CLIPPING} and that figure is only a lower bound"


def mean(values: Collection[float]) -> float:
    """The geometric mean, so that the ratio of two means is the ratio that a verdict judges.

    A count such as retries can be zero in some repeats and so has no logarithm. It gets the plain mean.
    """
    if len(set(values)) == 1:
        return next(iter(values))
    return statistics.geometric_mean(values) if all(values) else statistics.fmean(values)


@dataclass(frozen=True)
class Mean:
    """A mean over repeats. If there are several, it has a 95% interval that is not corrected for other points."""

    value: float
    estimate: Estimate
    low: float | None = None
    high: float | None = None


@dataclass(eq=False)
class PointResult(raw.Runs):
    """One contender at one point. `lost` counts the cells that are not valid by their status: none is ever a zero.

    `values` has each metric by repeat, and `causes` says why cells failed or were skipped. `failures` are those within
    valid cells.
    """

    point: Point
    lost: Counter[str]
    values: dict[str, dict[int, float]]
    causes: list[str]
    means: dict[str, Mean] = field(default_factory=dict)
    failures: Tallies = field(default_factory=dict)

    def is_clipped(self, metric: str) -> bool:
        """Whether sysbench cut this percentile off in some repeat, so that its mean is only a lower bound."""
        return any(is_clipped(metric, value) for value in self.values[metric].values())

    def for_ratios(self, metric: str) -> dict[int, float]:
        """By repeat, with the metric's offset, and without zeros."""
        offset = METRICS[metric].offset
        return {repeat: value + offset for repeat, value in self.values[metric].items() if value + offset}

    @property
    def skipped(self) -> bool:
        """Whether the engine lacks what the workload needs. A cell that has not run yet says nothing against that."""
        return not self.valid and self.lost.keys() - {"missing"} == {"skipped"}

    @property
    def emulated(self) -> bool:
        return any(self.campaign.contenders[key.contender].emulated for key in self.keys)

    @property
    def method(self) -> Method:
        return method_of(*self.keys)

    @property
    def fingerprints(self) -> set[str]:
        return {cell.dataset_fingerprint for cell in self.valid} - {""}


@dataclass(frozen=True, eq=False)
class ContenderResults:
    """One contender of one campaign."""

    campaign: Campaign
    contender: Contender
    points: dict[Point, PointResult]

    @property
    def repeats(self) -> set[int]:
        return {cell.repeat for result in self.points.values() for cell in result.valid}

    def table(self, points: Sequence[Point], metric: str, repeats: Sequence[int]) -> Floats:
        figures = (self.points[point].for_ratios(metric) for point in points)
        rows = [[values.get(repeat, math.nan) for repeat in repeats] for values in figures]
        return np.array(rows, dtype=np.float64).reshape(len(points), len(repeats))


def order(point: Point) -> tuple[str, str, int, int, int]:
    return point.scenario, point.workload, point.buffer_pool_bytes, point.rate or 0, point.threads


def tiers_of(points: Sequence[Point], campaign: Campaign) -> Integers:
    """Number the points so that those measured in the same server starts get the same number."""
    sharing = {spec.label or spec.name for spec in campaign.manifest.suite.workloads if spec.shares_start}
    starts = [point.buffer_pool_bytes if point.workload in sharing else order(point)[:3] for point in points]
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(start, len(numbers)) for start in starts], dtype=np.int64)


def results_of(campaign: Campaign, wanted: Collection[str] = ()) -> dict[str, ContenderResults]:
    """Every contender by id. It has the metrics that the report shows, the campaign's goal, and those `wanted`."""
    drills = ("", campaign.manifest.suite.drill)
    shown = [key for key, metric in METRICS.items() if metric.in_report and metric.drill in drills]
    metrics = dict.fromkeys(filter(None, [*shown, goal_of(campaign), *wanted]))
    keys, found = grouped(campaign.keys, lambda key: key.contender), {}
    for name, contender in campaign.contenders.items():
        points = grouped(sorted(keys.get(name, []), key=lambda key: (key.repeat, key.id)), lambda key: key.point)
        results = {point: _gather(campaign, point, points[point], metrics) for point in sorted(points, key=order)}
        found[name] = ContenderResults(campaign, contender, results)
        for alike in grouped(results.values(), lambda result: result.method).values():
            for metric in shown:
                _estimate(found[name], [result.point for result in alike if result.values[metric]], metric)
    return found


def _gather(campaign: Campaign, point: Point, keys: list[CellKey], metrics: Collection[str]) -> PointResult:
    valid = raw.valid(campaign, keys)
    values = {metric: METRICS[metric].by_repeat(campaign, valid) for metric in metrics}
    lost = [raw.outcome(campaign, key) for key in keys if key not in valid]
    causes = dict.fromkeys(cause for status, cause in lost if status in ("failed", "skipped") and cause)
    statuses = Counter(status for status, _ in lost)
    return PointResult(campaign, keys, valid, point, statuses, values, list(causes), failures=tallies(campaign, valid))


def _estimate(results: ContenderResults, points: Sequence[Point], metric: str) -> None:
    """A contender's points of one method share what they know about noise, as they do in verdicts."""
    if not points:
        return
    tiers = tiers_of(points, results.campaign)
    estimate = by_point(np.log(results.table(points, metric, sorted(results.repeats))), tiers)
    if not results.contender.can.restart:
        estimate = RestartNoise.of(1, [], tiers).widen(estimate, RISK)
    for row, (point, width) in enumerate(zip(points, estimate.half_width(RISK).tolist(), strict=True)):
        values = results.points[point].values[metric].values()
        value, spread = mean(values), math.exp(min(width, _WIDEST_INTERVAL))
        known = all(values) and not math.isnan(width) and not results.points[point].is_clipped(metric)
        known = known and not results.contender.emulated
        bounds = (value / spread, value * spread) if known else (None, None)
        results.points[point].means[metric] = Mean(value, estimate.row(row), *bounds)


def by_type(result: PointResult) -> dict[str, dict[str, float]]:
    """The means of each type of transaction, with `retries` for every 100 that finished."""
    runs, found = [raw.run(result.campaign, cell).types for cell in result.valid], {}
    for name in sorted({name for types in runs for name in types}):
        # A rare type may not occur in a short run. Its throughput there is zero, and its latency unknown.
        repeats = [{"tps": 0.0, **types.get(name, {})} for types in runs]
        columns = {key: [figures[key] for figures in repeats if key in figures] for key in chain(*repeats)}
        finished, retries = sum(columns.pop("count", [])), sum(columns.pop("retries", []))
        means = {column: mean(values) for column, values in columns.items()}
        found[name] = means | ({"retries": 100 * retries / finished} if finished else {})
    return found


def unsound(results: Sequence[PointResult], metric: str) -> str:
    """Why these figures of one point must not be judged, if they must not."""
    reason = _CLIPPED if any(result.is_clipped(metric) for result in results) else METRICS[metric].objection(results)
    reason = NO_MEASUREMENT if any(result.emulated for result in results) else reason
    return reason and f"{METRICS[metric].name} gets no verdict, since {reason}"


def unmeasured(results: Sequence[PointResult], metric: str) -> str:
    """Why valid cells of one point lack the metric, if some do. A zero gives no ratio, so it is lacking too."""
    values = [value for result in results for value in result.values[metric].values()]
    figures = sum(len(result.for_ratios(metric)) for result in results)
    if not (lacking := sum(len(result.valid) for result in results) - figures):
        return ""
    where = f" in {count(lacking, 'run')}" if figures else ""
    reason = "a zero gives no ratio" if len(values) > figures else METRICS[metric].absent
    return f"no figure for {METRICS[metric].name}{where}, since {reason}"
