"""All that a report is about: one or more campaigns, as experiments and points."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from innobench.analysis.compare.pairs import find_contender
from innobench.analysis.points import PointResult, order
from innobench.analysis.profiles import Profile
from innobench.model.cell import Point, Start, scenario_name
from innobench.model.engine import Engine
from innobench.report import palette, tracks
from innobench.report.points import Experiment, ReportContender, ReportPoint
from innobench.report.release_map import MapRow, rows_of
from innobench.report.scope import NO_CHOICE, Scope
from innobench.report.source import Source
from innobench.report.terms import SCENARIOS
from innobench.results.reader import Campaign
from innobench.util.errors import InputError
from innobench.util.grouping import grouped


@dataclass(frozen=True)
class ReportOptions:
    """Those of `innobench report`. `raw_at` and `results_at` have one entry for each campaign, or none."""

    baseline: str | None = None
    raw_at: Sequence[str] = ()
    results_at: Sequence[str] = ()
    innobench_at: str | None = None


class Study:
    """`experiments` and `points` are what the charts show, so they lack those of a source that is only on its map."""

    def __init__(self, campaigns: Sequence[Campaign], options: ReportOptions | None = None) -> None:
        self.options = options or ReportOptions()
        baselines = _baselines(campaigns, self.options.baseline)
        names = _told_apart([campaign.manifest.name for campaign in campaigns])
        room = tracks.room_for(sum(len(campaign.cells) for campaign in campaigns))
        self.sources = [
            Source(index, names[index], campaign, room, baselines[index]) for index, campaign in enumerate(campaigns)
        ]
        self._contenders = _contenders(campaigns)
        self.contenders = list(self._contenders.values())
        self.experiments: list[Experiment] = []
        self.points: list[ReportPoint] = []
        self._points: dict[Source, list[ReportPoint]] = {source: [] for source in self.sources}
        scenarios = Counter(name for campaign in campaigns for name in {key.scenario for key in campaign.keys})
        for source in self.sources:
            ids = {self.contender(source, name): name for name in source.campaign.contenders}
            found = [(who, result) for who, name in ids.items() for result in source.results[name].points.values()]
            parts = grouped(found, lambda pair: _experiment(pair[1].point))
            for (network, reads, workload), members in sorted(parts.items(), key=lambda part: part[0]):
                scenario = scenario_name(not reads, network)
                name = SCENARIOS[scenario] + ("" if scenarios[scenario] == 1 else f", in {source.name}")
                experiment = Experiment(len(self.experiments), source, not reads, network, workload, name, ids)
                for who, result in sorted(members, key=lambda pair: _place(*pair)):
                    index = len(self.points) + len(experiment.points)
                    experiment.points.append(
                        ReportPoint(**vars(result), index=index, experiment=experiment, contender=who)
                    )
                self._points[source] += experiment.points
                if not source.only_on_map:
                    self.experiments.append(experiment)
                    self.points += experiment.points
        self._maps = {source: rows_of(source) for source in self.sources}

    def map_of(self, source: Source) -> list[MapRow]:
        return self._maps[source]

    def contender(self, source: Source, contender_id: str) -> ReportContender:
        entry = source.campaign.contenders[contender_id]
        return self._contenders[entry.label, entry.engine]

    def experiments_of(self, source: Source) -> list[Experiment]:
        return [experiment for experiment in self.experiments if experiment.source is source]

    def points_of(self, source: Source) -> list[ReportPoint]:
        return self._points[source]

    def experiment_at(self, source: Source, point: Point | Start) -> Experiment | None:
        return next((experiment for experiment in self.experiments_of(source) if experiment.has(point)), None)

    def scope_of(self, source: Source) -> Scope:
        return Scope(experiments=tuple(experiment.index for experiment in self.experiments_of(source)))

    def scope_of_workload(self, source: Source, workload: str) -> Scope:
        found = (experiment.index for experiment in self.experiments_of(source) if experiment.workload == workload)
        return Scope(experiments=tuple(found))

    def baselines(self, source: Source) -> Iterator[tuple[ReportContender, Scope]]:
        """Each that the reader can choose, and when it is in force."""
        for place, name in enumerate(source.baselines):
            base = self.contender(source, name)
            yield base, Scope(baselines=(base.index,) if place else (NO_CHOICE, base.index)) & self.scope_of(source)

    def profiles(self) -> Iterator[tuple[Experiment, ReportContender, Profile]]:
        for experiment in self.experiments:
            source = experiment.source
            profiles = [profile for profile in source.profiles.values() if profile and experiment.has(profile.key)]
            found = [(experiment, self.contender(source, profile.key.contender), profile) for profile in profiles]
            yield from sorted(found, key=lambda item: (order(item[2].key), item[1].index))


def _baselines(campaigns: Sequence[Campaign], wanted: str | None) -> list[str]:
    """The id of the wanted contender in each campaign that has it."""
    found, errors = [], []
    for campaign in campaigns:
        try:
            found.append(find_contender(campaign, wanted).id if wanted else "")
        except InputError as error:
            found.append("")
            errors.append(error)
    if errors and not any(found):
        raise errors[0]
    return found


def _experiment(point: Point) -> tuple[bool, bool, str]:
    """Local before network, and read-write before read-only."""
    return point.network, not point.writes, point.workload


def _place(contender: ReportContender, result: PointResult) -> tuple[int, int, int, int]:
    return result.point.buffer_pool_bytes, contender.index, result.point.threads, result.point.rate or 0


def _told_apart(names: Sequence[str]) -> list[str]:
    totals = Counter(names)
    return [name if totals[name] == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]


def _contenders(campaigns: Sequence[Campaign]) -> dict[tuple[str, Engine], ReportContender]:
    """In order of family and release, which favours nobody and makes a family's shades follow its versions."""
    entries = [entry for campaign in campaigns for entry in campaign.contenders.values()]
    found = dict.fromkeys((entry.label, entry.engine) for entry in entries)
    pairs = sorted(found, key=lambda pair: (pair[1].family, pair[1].release))
    labels = Counter(label for label, _ in pairs)
    names = _told_apart([label if labels[label] == 1 else f"{label} ({engine.id})" for label, engine in pairs])
    contenders: dict[tuple[str, Engine], ReportContender] = {}
    # In a sweep of one engine, only the value tells the contenders apart.
    subjects = {entry.sweep.subject if entry.sweep else "" for entry in entries}
    shared = subjects.pop() if len(subjects) == 1 else ""
    for family, members in grouped(pairs, lambda pair: pair[1].family).items():
        for place, (label, engine) in enumerate(members):
            index = len(contenders)
            marker = palette.MARKERS[index % len(palette.MARKERS)]
            dash = palette.DASHES[place % len(palette.DASHES)]
            colour = palette.shade(family, place, len(members))
            short = names[index].removeprefix(shared).strip() or names[index]
            contenders[label, engine] = ReportContender(index, names[index], short, engine, colour, marker, dash)
    return contenders
