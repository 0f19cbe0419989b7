"""One result directory, with each analysis of it made at most once."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from innobench.analysis import backlog, raw
from innobench.analysis.audit.checks import audit
from innobench.analysis.audit.configuration import Configuration, configurations
from innobench.analysis.audit.model import Audit
from innobench.analysis.compare.model import Comparison, PointJudgement, Ranking
from innobench.analysis.compare.pairs import find_contender
from innobench.analysis.compare.steps import against_first, steps
from innobench.analysis.compare.verdicts import against, compare
from innobench.analysis.diagnosis.cell import Diagnosis
from innobench.analysis.metrics import goal_of
from innobench.analysis.points import ContenderResults, results_of
from innobench.analysis.profiles import Profile, read_profile
from innobench.model.cell import Cell, CellKey, Point
from innobench.model.manifest import Manifest
from innobench.model.workload_spec import WorkloadSpec
from innobench.report import tracks, words
from innobench.report.inspections import Inspection, inspect
from innobench.results.reader import Campaign

_MOST_VERDICTS = 15_000
_SHORTEST_RANGE = 3
MOST_CHARTED_OPERATIONS = 3


@dataclass(eq=False)
class Source:
    """`name` comes from the manifest and never from the path, so that moving a campaign changes nothing.

    `room` is the number of per-second samples that the page has for each run.
    """

    index: int
    name: str
    campaign: Campaign
    room: int
    chosen_baseline: str = ""
    _comparisons: dict[tuple[str, str], Comparison] = field(default_factory=dict)
    _judgements: dict[tuple[str, str], dict[tuple[str, Point, str], PointJudgement]] = field(default_factory=dict)

    @property
    def manifest(self) -> Manifest:
        return self.campaign.manifest

    def status(self, key: CellKey) -> str:
        return raw.outcome(self.campaign, key).status

    def cause(self, key: CellKey) -> str:
        if not isinstance(key, Cell):
            return "not run"
        return raw.outcome(self.campaign, key).cause[: words.LONGEST] or "No cause was recorded."

    @property
    def hides_values(self) -> bool:
        return self.manifest.suite.has_user_data and not self.campaign.literals

    @cached_property
    def workloads(self) -> list[str]:
        """In the suite's order."""
        planned = dict.fromkeys(key.workload for key in self.campaign.keys)
        listed = (spec.label or spec.name for spec in self.manifest.suite.workloads)
        return list(dict.fromkeys([*(name for name in listed if name in planned), *planned]))

    def operation(self, workload: str) -> WorkloadSpec | None:
        return spec if (spec := self.manifest.suite.workload(workload)) and spec.sql else None

    @cached_property
    def has_map(self) -> bool:
        """Whether it measured the throughput of operations, or that of a range of one family's releases."""
        engines = [entry.engine for entry in self.manifest.contenders]
        is_range = len({engine.family for engine in engines}) == 1
        is_range &= len({engine.release for engine in engines}) == len(engines) >= _SHORTEST_RANGE
        is_unlimited = any(key.rate is None for key in self.campaign.keys) and not goal_of(self.campaign)
        return is_unlimited and (is_range or self.manifest.suite.has_operations)

    @cached_property
    def only_on_map(self) -> bool:
        """Whether it has too many operations for a chart of each, and nothing that only charts can show."""
        many = sum(bool(self.operation(name)) for name in self.workloads) > MOST_CHARTED_OPERATIONS
        return many and self.has_map and not self.profiles and all(key.rate is None for key in self.campaign.keys)

    @cached_property
    def steps(self) -> Comparison:
        """Its steps are those in throughput. Latency at a fixed rate has a section of its own."""
        found = steps(self.campaign)
        return found.changed(steps=[step for step in found.steps if step.metric == "tps"])

    @cached_property
    def against_first(self) -> Comparison:
        return against_first(self.campaign)

    @property
    def main_comparison(self) -> Comparison:
        """The one that the report opens with."""
        return self.against_first if self.only_on_map else self.comparison(self.baseline)

    def __post_init__(self) -> None:
        # This comes before any analysis, which then finds what the cache knows.
        self._inspections: dict[str, Inspection] = {} if self.only_on_map else inspect(self.campaign, self.room)

    def steadiness(self, cell: Cell) -> str:
        return raw.steadiness(self.campaign, cell) if self.status(cell) == "ok" else "unknown"

    @cached_property
    def valid(self) -> list[Cell]:
        return raw.valid(self.campaign, self.campaign.cells)

    def diagnosis(self, cell: Cell) -> Diagnosis:
        """The map needs no telemetry, so then it has only the signs that the verdicts have read anyway."""
        if self.only_on_map:
            signs = backlog.signs(self.campaign, cell)
            return Diagnosis(flags=list(signs.values()), flag_kinds=list(signs))
        return self._inspections[cell.id].diagnosis

    def telemetry(self, cell: Cell) -> list[tracks.Panel]:
        return self._inspections[cell.id].telemetry

    @cached_property
    def results(self) -> dict[str, ContenderResults]:
        return results_of(self.campaign)

    @cached_property
    def configurations(self) -> list[Configuration]:
        return list(configurations(self.campaign, self.audit))

    @cached_property
    def audit(self) -> Audit:
        return audit(self.campaign)

    @cached_property
    def profiles(self) -> dict[str, Profile | None]:
        """By the name of its folder, with None for one that cannot be read."""
        folders = sorted(self.campaign.root.glob("profiles/*/"))
        return {folder.name: read_profile(self.campaign, folder) for folder in folders}

    @cached_property
    def has_one_experiment(self) -> bool:
        return len({(key.scenario, key.workload) for key in self.campaign.keys}) == 1

    @cached_property
    def checkable(self) -> set[str]:
        """The contenders whose server variables are stored, so that the audit could check them."""
        starts = self.campaign.starts.values()
        return {start.contender for start in starts if self.campaign.path(start, "variables.txt").is_file()}

    @cached_property
    def own_baseline(self) -> str:
        """The suite's. An upgrade is judged against it, whichever the reader chooses."""
        named = self.manifest.baseline
        return named if named in self.campaign.contenders else next(iter(self.campaign.contenders), "")

    @property
    def baseline(self) -> str:
        return self.chosen_baseline or self.own_baseline

    @cached_property
    def baselines(self) -> list[str]:
        """Those that the reader of the page can choose. Each brings its own tables, so there is a limit."""
        rows = sum(len(side.points) for side in self.results.values())
        return list(dict.fromkeys([self.baseline, *self.campaign.contenders]))[: max(_MOST_VERDICTS // max(rows, 1), 1)]

    @cached_property
    def sweep(self) -> list[Ranking]:
        swept = any(contender.sweep for contender in self.manifest.contenders)
        return compare(self.campaign).sweep if swept else []

    def comparison(self, baseline: str, metric: str = "") -> Comparison:
        """On the metrics that are judged by default, or on one other."""
        if (baseline, metric) not in self._comparisons:
            base = self.results[find_contender(self.campaign, baseline).id]
            self._comparisons[baseline, metric] = against(self.results, base, metrics=[metric] if metric else [])
        return self._comparisons[baseline, metric]

    @cached_property
    def corrected(self) -> list[PointJudgement]:
        """The verdicts, against any baseline on offer, whose ratio allows for waits that turns hid."""
        in_turns = any(key.interleaved for key in self.campaign.keys) and not self.only_on_map
        return [
            result
            for baseline in (self.baselines if in_turns else ())
            for result in self.comparison(baseline).points
            if result.interleaved and not math.isclose(result.ratio * result.baseline_value, result.value, rel_tol=1e-4)
        ]

    def judgement(self, contender: str, baseline: str, point: Point, metric: str) -> PointJudgement | None:
        key = baseline, "" if metric in self.comparison(baseline).metrics else metric
        if key not in self._judgements:
            found = self.comparison(*key).points
            self._judgements[key] = {(result.contender, result.point, result.metric): result for result in found}
        return self._judgements[key].get((contender, point, metric))
