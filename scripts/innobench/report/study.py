"""All that a report is about: one or more campaigns, as experiments and readings."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence

import numpy as np

from innobench.analysis.compare_estimate import by_point
from innobench.engine import Engine
from innobench.report import palette, tracks
from innobench.report.readings import METRICS, Entrant, Experiment, Figure, Reading, grouped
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
        self._entrants = _entrants(campaigns)
        self.entrants = list(self._entrants.values())
        self.experiments: list[Experiment] = []
        self.readings: list[Reading] = []
        scenarios = Counter(name for source in self.sources for name in {key.scenario for key in source.keys})
        for source in self.sources:
            first = len(self.readings)
            ids = {self._entrants[one.label, one.engine]: one.id for one in source.campaign.contenders.values()}
            parts = grouped(source.keys, lambda key: (key.scenario, key.workload))
            for scenario, workload in sorted(parts, key=lambda part: ((*_SCENARIOS, part[0]).index(part[0]), part)):
                name = scenario if scenarios[scenario] == 1 else f"{scenario} in {source.name}"
                experiment = Experiment(len(self.experiments), source, scenario, workload, name, ids)
                self._read(experiment, parts[scenario, workload])
                self.experiments.append(experiment)
            for own in grouped(self.readings[first:], lambda reading: reading.entrant).values():
                _estimate(source, own)

    def entrant(self, source: Source, contender_id: str) -> Entrant:
        contender = source.campaign.contenders[contender_id]
        return self._entrants[contender.label, contender.engine]

    def _read(self, experiment: Experiment, keys: Sequence[CellKey]) -> None:
        source = experiment.source
        points = grouped(
            keys,
            lambda key: (key.buffer_pool_bytes, self.entrant(source, key.contender).index, key.threads, key.rate or 0),
        )
        for (pool, entrant, threads, rate), own in sorted(points.items(), key=lambda point: point[0]):
            own.sort(key=lambda key: (key.repeat, key.id))
            valid = [key for key in own if isinstance(key, Cell) and source.status(key) == "ok"]
            index = len(self.readings)
            reading = Reading(index, experiment, self.entrants[entrant], pool, threads, rate or None, own, valid)
            self.readings.append(reading)
            experiment.readings.append(reading)


def _told_apart(names: Sequence[str]) -> list[str]:
    totals = Counter(names)
    return [name if totals[name] == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]


def _entrants(campaigns: Sequence[Campaign]) -> dict[tuple[str, Engine], Entrant]:
    """In order of family and release, which favours nobody and makes a family's shades follow its versions."""
    found = dict.fromkeys((one.label, one.engine) for campaign in campaigns for one in campaign.contenders.values())
    pairs = sorted(found, key=lambda pair: (pair[1].family, pair[1].release))
    labels = Counter(label for label, _ in pairs)
    names = _told_apart([label if labels[label] == 1 else f"{label} ({engine.id})" for label, engine in pairs])
    entrants: dict[tuple[str, Engine], Entrant] = {}
    for family, members in grouped(pairs, lambda pair: pair[1].family).items():
        for place, (label, engine) in enumerate(members):
            index = len(entrants)
            marker = palette.MARKERS[index % len(palette.MARKERS)]
            dash = palette.DASHES[place % len(palette.DASHES)]
            colour = palette.shade(family, place, len(members))
            entrants[label, engine] = Entrant(index, names[index], engine, colour, marker, dash)
    return entrants


def _estimate(source: Source, readings: Sequence[Reading]) -> None:
    """Fill in one contender's figures. Its points pool their noise where that is sound, as they do in verdicts."""
    readings = [reading for reading in readings if reading.valid]
    if not readings:
        return
    repeats = sorted({cell.repeat for reading in readings for cell in reading.valid})
    starts = list(dict.fromkeys((reading.experiment, reading.pool) for reading in readings))
    tiers = np.array([starts.index((reading.experiment, reading.pool)) for reading in readings], dtype=np.int64)
    for metric in METRICS:
        found = [{cell.repeat: source.figure(cell, metric) for cell in reading.valid} for reading in readings]
        table = np.log([[own.get(repeat) or math.nan for repeat in repeats] for own in found])
        widths = by_point(table, tiers).half_width(RISK).tolist()
        for reading, own, width in zip(readings, found, widths, strict=True):
            if values := [value for value in own.values() if value is not None]:
                mean = statistics.fmean(values)
                spread = math.exp(min(width, _WIDEST_INTERVAL)) if all(values) and not math.isnan(width) else None
                reading.figures[metric] = Figure(mean, mean / spread, mean * spread) if spread else Figure(mean)
