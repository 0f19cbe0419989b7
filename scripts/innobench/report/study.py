"""All that a report is about: one or more campaigns, as experiments and points."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

import numpy as np

from innobench.analysis.estimate import by_point
from innobench.engine import Engine
from innobench.grouping import grouped
from innobench.report import palette, tracks
from innobench.report.points import METRICS, Experiment, Figure, ReportContender, ReportPoint
from innobench.report.source import Source
from innobench.results.model import Cell, CellKey
from innobench.results.reader import Campaign
from innobench.steady.detectable import RISK

_SCENARIOS = ("rw-local", "ro-local", "rw-network", "ro-network")
_WIDEST_INTERVAL = 50.0


class Study:
    def __init__(self, campaigns: Sequence[Campaign]) -> None:
        names = _told_apart([campaign.manifest.name for campaign in campaigns])
        room = tracks.room_for(sum(len(campaign.cells) for campaign in campaigns))
        self.sources = [Source(index, names[index], campaign, room) for index, campaign in enumerate(campaigns)]
        self._contenders = _contenders(campaigns)
        self.contenders = list(self._contenders.values())
        self.experiments: list[Experiment] = []
        self.points: list[ReportPoint] = []
        scenarios = Counter(name for source in self.sources for name in {key.scenario for key in source.keys})
        for source in self.sources:
            first = len(self.points)
            ids = {self._contenders[one.label, one.engine]: one.id for one in source.campaign.contenders.values()}
            parts = grouped(source.keys, lambda key: (key.scenario, key.workload))
            for scenario, workload in sorted(parts, key=lambda part: ((*_SCENARIOS, part[0]).index(part[0]), part)):
                name = scenario if scenarios[scenario] == 1 else f"{scenario} in {source.name}"
                experiment = Experiment(len(self.experiments), source, scenario, workload, name, ids)
                self._read(experiment, parts[scenario, workload])
                self.experiments.append(experiment)
            for own in grouped(self.points[first:], lambda point: point.contender).values():
                _estimate(source, own)

    def contender(self, source: Source, contender_id: str) -> ReportContender:
        own = source.campaign.contenders[contender_id]
        return self._contenders[own.label, own.engine]

    def _read(self, experiment: Experiment, keys: Sequence[CellKey]) -> None:
        source = experiment.source
        points = grouped(
            keys,
            lambda key: (
                key.buffer_pool_bytes,
                self.contender(source, key.contender).index,
                key.threads,
                key.rate or 0,
            ),
        )
        for (pool, contender, threads, rate), own in sorted(points.items(), key=lambda point: point[0]):
            own.sort(key=lambda key: (key.repeat, key.id))
            valid = [key for key in own if isinstance(key, Cell) and source.status(key) == "ok"]
            index = len(self.points)
            point = ReportPoint(index, experiment, self.contenders[contender], pool, threads, rate or None, own, valid)
            self.points.append(point)
            experiment.points.append(point)


def _told_apart(names: Sequence[str]) -> list[str]:
    totals = Counter(names)
    return [name if totals[name] == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]


def _contenders(campaigns: Sequence[Campaign]) -> dict[tuple[str, Engine], ReportContender]:
    """In order of family and release, which favours nobody and makes a family's shades follow its versions."""
    found = dict.fromkeys((one.label, one.engine) for campaign in campaigns for one in campaign.contenders.values())
    pairs = sorted(found, key=lambda pair: (pair[1].family, pair[1].release))
    labels = Counter(label for label, _ in pairs)
    names = _told_apart([label if labels[label] == 1 else f"{label} ({engine.id})" for label, engine in pairs])
    contenders: dict[tuple[str, Engine], ReportContender] = {}
    for family, members in grouped(pairs, lambda pair: pair[1].family).items():
        for place, (label, engine) in enumerate(members):
            index = len(contenders)
            marker = palette.MARKERS[index % len(palette.MARKERS)]
            dash = palette.DASHES[place % len(palette.DASHES)]
            colour = palette.shade(family, place, len(members))
            contenders[label, engine] = ReportContender(index, names[index], engine, colour, marker, dash)
    return contenders


def _estimate(source: Source, points: Sequence[ReportPoint]) -> None:
    """Fill in one contender's figures. Its points pool their noise where that is sound, as they do in verdicts."""
    points = [point for point in points if point.valid]
    if not points:
        return
    repeats = sorted({cell.repeat for point in points for cell in point.valid})
    starts = list(dict.fromkeys((point.experiment, point.pool) for point in points))
    tiers = np.array([starts.index((point.experiment, point.pool)) for point in points], dtype=np.int64)
    for metric in METRICS:
        found = [{cell.repeat: source.figure(cell, metric) for cell in point.valid} for point in points]
        table = np.log([[own.get(repeat) or math.nan for repeat in repeats] for own in found])
        widths = by_point(table, tiers).half_width(RISK).tolist()
        for point, own, width in zip(points, found, widths, strict=True):
            if values := [value for value in own.values() if value is not None]:
                mean = statistics.fmean(values)
                spread = math.exp(min(width, _WIDEST_INTERVAL)) if all(values) and not math.isnan(width) else None
                point.figures[metric] = Figure(mean, mean / spread, mean * spread) if spread else Figure(mean)
