"""A campaign's figures, arranged by contender and point, and the tests of whether two points are alike."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import JsonValue

from innobench.analysis import raw
from innobench.analysis.compare.model import METRIC_NAMES, Metric
from innobench.analysis.estimate import Floats, Integers
from innobench.results.model import Cell, CellKey, Contender, Point
from innobench.results.reader import Campaign


@dataclass
class Repeats:
    """What one contender has at one point. `lost` counts the cells without a result, by their status."""

    values: dict[Metric, dict[int, float]] = field(default_factory=lambda: {metric: {} for metric in METRIC_NAMES})
    lost: dict[str, int] = field(default_factory=dict)
    fingerprints: set[str] = field(default_factory=set)

    def add(self, campaign: Campaign, key: CellKey) -> None:
        run = raw.run(campaign, key)
        status = raw.outcome(campaign, key)[0] if isinstance(key, Cell) else "missing"
        if status != "ok" or not run.tps:
            status = "empty" if status == "ok" else status
            self.lost[status] = self.lost.get(status, 0) + 1
            return
        self.values["tps"][key.repeat] = run.tps
        if latency := run.percentile(95):
            self.values["p95_ms"][key.repeat] = latency
        if isinstance(key, Cell) and key.dataset_fingerprint:
            self.fingerprints.add(key.dataset_fingerprint)

    def mean(self, metric: Metric) -> float:
        return sum(self.values[metric].values()) / len(self.values[metric])


@dataclass(frozen=True)
class Side:
    """One contender of one campaign."""

    campaign: Campaign
    contender: Contender
    points: dict[Point, Repeats]

    def table(self, points: Sequence[Point], metric: Metric, repeats: Sequence[int]) -> Floats:
        rows = [[self.points[point].values[metric].get(repeat, math.nan) for repeat in repeats] for point in points]
        return np.array(rows, dtype=np.float64).reshape(len(points), len(repeats))

    @property
    def repeats(self) -> set[int]:
        return {repeat for found in self.points.values() for repeat in found.values["tps"]}


def order(point: Point) -> tuple[str, str, int, int, int]:
    return point.scenario, point.workload, point.buffer_pool_bytes, point.rate or 0, point.threads


def tiers_of(points: Sequence[Point]) -> Integers:
    """Number the points so that those measured in the same server starts get the same number."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(order(point)[:3], len(numbers)) for point in points], dtype=np.int64)


def sides_of(campaign: Campaign) -> dict[str, Side]:
    """Every contender by id. Only valid cells give figures: a failure is never a zero."""
    found: dict[str, dict[Point, Repeats]] = {name: defaultdict(Repeats) for name in campaign.contenders}
    for key in (*campaign.cells, *campaign.missing):
        if key.contender in found:
            found[key.contender][Point(**{name: getattr(key, name) for name in Point.model_fields})].add(campaign, key)
    return {
        name: Side(campaign, campaign.contenders[name], {point: points[point] for point in sorted(points, key=order)})
        for name, points in found.items()
    }


def unlikeness(ours: Side, theirs: Side, point: Point) -> str | None:
    """Why the two sides' measurements of this point must not be set against each other, if they must not."""
    if point not in theirs.points:
        return "the baseline has no such point"
    if point not in ours.points:
        return "only the baseline has this point"
    one, other = ours.campaign.manifest, theirs.campaign.manifest
    for key in ("dataset", "distribution"):
        if key in one.suite and key in other.suite and one.suite[key] != other.suite[key]:
            return f"the suites differ in their {key}"
    specs = [_workload_spec(manifest.suite, point.workload) for manifest in (one, other)]
    if None not in specs and specs[0] != specs[1]:
        return "the suites define this workload differently"
    # Another seed draws other rows of the same kind, which is replication and not a different experiment.
    redrawn = one.seed != other.seed and "dataset" in one.suite and "dataset" in other.suite
    prints = ours.points[point].fingerprints, theirs.points[point].fingerprints
    if all(prints) and prints[0] != prints[1] and not redrawn:
        return "the datasets have different fingerprints"
    return None


def _workload_spec(suite: dict[str, JsonValue], name: str) -> JsonValue:
    listed = suite.get("workloads")
    specs = [spec for spec in listed if isinstance(spec, dict)] if isinstance(listed, list) else []
    return next((spec for spec in specs if (spec.get("label") or spec.get("name")) == name), None)
