"""One result directory, with each analysis of it made at most once."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from innobench.analysis import raw
from innobench.analysis.audit.checks import audit
from innobench.analysis.audit.configuration import Configuration, configurations
from innobench.analysis.audit.model import Audit
from innobench.analysis.compare.model import Comparison, PointJudgement, Ranking
from innobench.analysis.compare.verdicts import against, compare, find_contender
from innobench.analysis.diagnosis.cell import Diagnosis
from innobench.analysis.points import ContenderResults, results_of
from innobench.analysis.profiles import Profile, read_profile
from innobench.model.cell import Cell, CellKey, Point
from innobench.model.manifest import Manifest
from innobench.report import tracks, words
from innobench.report.inspections import Inspection
from innobench.results.reader import Campaign

_MOST_VERDICTS = 15_000


@dataclass(eq=False)
class Source:
    """`name` comes from the manifest and never from the path, so that moving a campaign changes nothing.

    `room` is the number of per-second samples that the page has for each run.
    """

    index: int
    name: str
    campaign: Campaign
    room: int
    inspections: dict[str, Inspection]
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

    def steadiness(self, cell: Cell) -> str:
        return raw.steadiness(self.campaign, cell) if self.status(cell) == "ok" else "unknown"

    @cached_property
    def valid(self) -> list[Cell]:
        return raw.valid(self.campaign, self.campaign.cells)

    def diagnosis(self, cell: Cell) -> Diagnosis:
        return self.inspections[cell.id].diagnosis

    def telemetry(self, cell: Cell) -> list[tracks.Panel]:
        return self.inspections[cell.id].telemetry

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
        in_turns = any(key.interleaved for key in self.campaign.keys)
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
