"""What each contender measured at each point. Every table, chart and verdict takes its figures from here."""

import itertools
import math
import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from innobench.analysis import raw
from innobench.analysis.diagnosis.usage import SERVER_COSTS, server_cost
from innobench.analysis.failures import Tallies, tallies
from innobench.analysis.slo.searches import CellSearch, read_search, target_of
from innobench.model.cell import Cell, CellKey, Point
from innobench.model.contender import Contender
from innobench.results.reader import Campaign
from innobench.results.sysbench import is_clipped
from innobench.stats.estimate import Estimate, by_point
from innobench.stats.lives import Lives
from innobench.stats.risk import RISK
from innobench.stats.variance import Floats, Integers
from innobench.util.grouping import grouped

METRICS = ("tps", "qps", "avg_ms", "p50_ms", "p95_ms", "p99_ms", "errors_per_s", "new_orders_per_min")
# In logarithms. Two noisy repeats can give an interval too wide for a float.
_WIDEST_INTERVAL = 50.0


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
class PointResult:
    """One contender at one point. `lost` counts the cells that are not valid by their status: none is ever a zero.

    `values` has each metric by repeat, and `causes` says why cells failed. `failures` are those within valid cells.
    """

    point: Point
    keys: list[CellKey]
    valid: list[Cell]
    lost: Counter[str]
    values: dict[str, dict[int, float]]
    causes: list[str]
    searches: list[CellSearch] = field(default_factory=list)
    means: dict[str, Mean] = field(default_factory=dict)
    failures: Tallies = field(default_factory=dict)

    def is_clipped(self, metric: str) -> bool:
        """Whether sysbench cut this percentile off in some repeat, so that its mean is only a lower bound."""
        return any(is_clipped(metric, value) for value in self.values[metric].values())

    @property
    def interleaved(self) -> bool:
        return any(key.interleaved for key in self.keys)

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
        rows = [[self.points[point].values[metric].get(repeat) or math.nan for repeat in repeats] for point in points]
        return np.array(rows, dtype=np.float64).reshape(len(points), len(repeats))


def order(point: Point) -> tuple[str, str, int, int, int]:
    return point.scenario, point.workload, point.buffer_pool_bytes, point.rate or 0, point.threads


def tiers_of(points: Sequence[Point]) -> Integers:
    """Number the points so that those measured in the same server starts get the same number."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(order(point)[:3], len(numbers)) for point in points], dtype=np.int64)


def results_of(campaign: Campaign, wanted: Collection[str] = ()) -> dict[str, ContenderResults]:
    """Every contender by id. Telemetry is slow to read, so the server's costs are only there if `wanted`."""
    keys, found = grouped(campaign.keys, lambda key: key.contender), {}
    for name, contender in campaign.contenders.items():
        points = grouped(sorted(keys.get(name, []), key=lambda key: (key.repeat, key.id)), lambda key: key.point)
        results = {point: _gather(campaign, point, points[point], wanted) for point in sorted(points, key=order)}
        found[name] = ContenderResults(campaign, contender, results)
        for metric, interleaved in itertools.product(METRICS, (False, True)):
            _estimate(found[name], metric, interleaved=interleaved)
    return found


def _gather(campaign: Campaign, point: Point, keys: list[CellKey], wanted: Collection[str]) -> PointResult:
    valid = raw.valid(campaign, keys)
    figures = {cell.repeat: raw.figures(campaign, cell) for cell in valid}
    values = {metric: {repeat: own[metric] for repeat, own in figures.items() if metric in own} for metric in METRICS}
    for metric in SERVER_COSTS.keys() & wanted:
        values[metric] = {cell.repeat: cost for cell in valid if (cost := server_cost(campaign, cell, metric))}
    target = target_of(campaign)
    searches = [read_search(campaign, cell, target) for cell in valid if target]
    values["slo_rate"] = {one.cell.repeat: one.bracket.held for one in searches if one.bracket.held}
    lost = [raw.outcome(campaign, key) for key in keys if key not in valid]
    causes = dict.fromkeys(cause for status, cause in lost if status == "failed" and cause)
    statuses = Counter(status for status, _ in lost)
    return PointResult(point, keys, valid, statuses, values, list(causes), searches, failures=tallies(campaign, valid))


def _estimate(results: ContenderResults, metric: str, *, interleaved: bool) -> None:
    """A contender's points of one kind share what they know about noise, as they do in verdicts."""
    points = [point for point, own in results.points.items() if own.values[metric] and own.interleaved == interleaved]
    if not points:
        return
    estimate = by_point(np.log(results.table(points, metric, sorted(results.repeats))), tiers_of(points))
    if results.contender.connected:
        estimate = Lives.of(1, [], tiers_of(points)).widen(estimate, RISK)
    for row, (point, width) in enumerate(zip(points, estimate.half_width(RISK).tolist(), strict=True)):
        values = results.points[point].values[metric].values()
        value, spread = mean(values), math.exp(min(width, _WIDEST_INTERVAL))
        known = all(values) and not math.isnan(width) and not results.points[point].is_clipped(metric)
        bounds = (value / spread, value * spread) if known else (None, None)
        results.points[point].means[metric] = Mean(value, estimate.row(row), *bounds)


def by_type(campaign: Campaign, result: PointResult) -> dict[str, dict[str, float]]:
    """The means of each type of transaction, with `retries` for every 100 that finished."""
    runs, found = [raw.run(campaign, cell).types for cell in result.valid], {}
    for name in sorted({name for types in runs for name in types}):
        # A rare type may not occur in a short run. Its throughput there is zero, and its latency unknown.
        own = [{"tps": 0.0, **types.get(name, {})} for types in runs]
        columns = {column: [one[column] for one in own if column in one] for figures in own for column in figures}
        finished, retries = sum(columns.pop("count", [])), sum(columns.pop("retries", []))
        means = {column: mean(values) for column, values in columns.items()}
        found[name] = means | ({"retries": 100 * retries / finished} if finished else {})
    return found
