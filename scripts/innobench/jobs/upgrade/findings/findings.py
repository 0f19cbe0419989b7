"""All that a campaign found out about a query log. The closing text, the report and the export take it from here."""

from dataclasses import dataclass
from functools import cached_property

from innobench.analysis import raw
from innobench.analysis.compare.model import Judgement
from innobench.jobs.upgrade.check.query_check import QueryCheck, stored_checks
from innobench.jobs.upgrade.findings.outcomes import ClassOutcome, QueryStatus, left_out, outcomes, unequal_tables
from innobench.jobs.upgrade.findings.timing import ClassTiming, main_point, timings
from innobench.load.datasets.refused import Refused
from innobench.model.cell import Point
from innobench.model.contender import Contender
from innobench.results.reader import Campaign


@dataclass(frozen=True)
class ClassResult(ClassOutcome):
    """With its latency. `added_seconds` is what it adds to the whole log, beside the baseline."""

    timing: ClassTiming | None = None
    added_seconds: float | None = None

    @property
    def judgement(self) -> Judgement | None:
        return self.timing.judgement if self.timing else None


@dataclass(frozen=True, eq=False)
class ContenderFindings:
    """`refused` is what it could not load although the baseline could, and `unequal` the tables that differ besides.

    `collations` has the baseline's and its own, for each table that has another one here. `notes` are those
    that the baseline lacks.
    """

    contender: Contender
    classes: list[ClassResult]
    refused: list[Refused]
    unequal: list[str]
    collations: dict[str, tuple[str, str]]
    notes: list[str]
    margin: float

    def with_status(self, *statuses: QueryStatus) -> list[ClassResult]:
        return [result for result in self.classes if result.status in statuses]

    @property
    def failing(self) -> list[ClassResult]:
        return [result for result in self.with_status("error") if result.is_finding]

    @property
    def differing(self) -> list[ClassResult]:
        return self.with_status("different-result")

    @property
    def breaks(self) -> bool:
        return bool(self.refused or self.unequal or self.failing or self.differing)

    @cached_property
    def ranked(self) -> list[ClassResult]:
        """Those that were timed, by the time that they add."""
        timed = (result for result in self.classes if result.timing)
        return sorted(timed, key=lambda result: -(result.added_seconds or 0))

    @property
    def slower(self) -> list[ClassResult]:
        """Beyond the noise, and by more than the margin."""
        judged = ((result, result.judgement) for result in self.ranked if result.judgement)
        return [result for result, found in judged if found.verdict == "slower" and found.ratio > 1 + self.margin]

    @property
    def worse_plans(self) -> list[ClassResult]:
        return [result for result in self.classes if (plan := result.changed_plan) and plan.plan_is_worse]

    @property
    def warned(self) -> list[ClassResult]:
        return [result for result in self.classes if result.new_warnings]


@dataclass(frozen=True, eq=False)
class LogFindings:
    """One workload. `left_out` says why a class was not replayed, by its id, and `point` is where they were timed.

    `seconds` is the longest that a replay ran there.
    """

    workload: str
    check: QueryCheck
    baseline: ContenderFindings
    candidates: list[ContenderFindings]
    left_out: dict[str, str]
    point: Point | None
    seconds: float

    @property
    def contenders(self) -> list[ContenderFindings]:
        return [self.baseline, *self.candidates]

    @property
    def nothing_ran(self) -> bool:
        return len(self.baseline.with_status("skipped", "error")) == len(self.baseline.classes)


def _other_collations(check: QueryCheck, base: QueryCheck) -> dict[str, tuple[str, str]]:
    """Older releases say utf8 for utf8mb3."""
    pairs = {table: (old, check.collations.get(table, old)) for table, old in base.collations.items()}
    return {
        table: (old, new)
        for table, (old, new) in pairs.items()
        if old.replace("utf8_", "utf8mb3_") != new.replace("utf8_", "utf8mb3_")
    }


def _of_log(campaign: Campaign, workload: str, checks: dict[str, QueryCheck], baseline: str) -> LogFindings:
    cells = [cell for cell in raw.valid(campaign, campaign.cells) if cell.workload == workload]
    point, base = main_point(cells), checks[baseline]
    cells = [cell for cell in cells if cell.point == point]
    timed = timings(campaign, cells, baseline)
    seconds = max((raw.run(campaign, cell).seconds or 0 for cell in cells), default=0)

    def result(contender: str, outcome: ClassOutcome) -> ClassResult:
        ours, theirs = (timed.get((name, outcome.checked.id)) for name in (contender, baseline))
        added = None
        if ours and ours.judgement and theirs and theirs.avg_ms:
            added = outcome.checked.calls * theirs.avg_ms * (ours.judgement.ratio - 1) / 1000
        return ClassResult(**vars(outcome), timing=ours, added_seconds=added)

    def findings(contender: str) -> ContenderFindings:
        check = checks[contender]
        refused = [refusal for refusal in check.refused if refusal.place not in {other.place for other in base.refused}]
        explained = " ".join(refusal.subject for refusal in refused).split()
        return ContenderFindings(
            campaign.contenders[contender],
            [result(contender, outcome) for outcome in outcomes(check, base).values()],
            refused,
            sorted(unequal_tables(check, base) - set(explained)),
            _other_collations(check, base),
            [note for note in check.notes if note not in base.notes],
            campaign.manifest.margin,
        )

    others = [name for name in campaign.contenders if name in checks and name != baseline]
    labelled = {campaign.contenders[name].label: checks[name] for name in (baseline, *others)}
    unused = left_out(labelled, campaign.contenders[baseline].label)
    return LogFindings(workload, base, findings(baseline), list(map(findings, others)), unused, point, seconds)


def of_campaign(campaign: Campaign) -> list[LogFindings]:
    """One for each query log that the baseline has been tried on."""
    baseline = campaign.manifest.baseline or ""
    stored = stored_checks(campaign).items()
    return [_of_log(campaign, workload, checks, baseline) for workload, checks in stored if baseline in checks]
