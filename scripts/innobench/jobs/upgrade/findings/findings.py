"""All that a campaign found out about a query log. The closing text, the report and the export take it from here."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from innobench.analysis import raw
from innobench.analysis.compare.model import Judgement
from innobench.jobs.upgrade.check.record import Check, Query
from innobench.jobs.upgrade.findings.candidate import Candidate
from innobench.jobs.upgrade.findings.model import Finding, plain
from innobench.jobs.upgrade.findings.stored import stored_checks
from innobench.jobs.upgrade.findings.timing import ClassTiming, main_point, timings
from innobench.jobs.upgrade.options.review import stored_reviews
from innobench.model.cell import Point
from innobench.model.contender import Contender
from innobench.privacy.text import UserText
from innobench.results.reader import Campaign

_ENOUGH_FAILURES = 20
_BESIDE_OTHERS = (
    "It works by itself, so look at what it meets in other transactions. Compare transaction_isolation and"
    " innodb_snapshot_isolation on the two engines."
)


class Timed(NamedTuple):
    """A query's latency on the current engine, and on a candidate."""

    query: Query
    before: ClassTiming
    after: ClassTiming
    judgement: Judgement

    @property
    def added_seconds(self) -> float:
        """To the whole log."""
        return self.query.calls * (self.before.avg_ms or 0) * (self.judgement.ratio - 1) / 1000


@dataclass(frozen=True, eq=False)
class LogFindings:
    """One workload. `check` is any candidate's, and shows how the `current` engine did.

    `timings` are by contender and class, from `point`. `seconds` is the longest that a replay ran there.
    """

    workload: str
    current: Contender
    check: Check
    candidates: list[Candidate]
    timings: dict[tuple[str, str], ClassTiming]
    point: Point | None
    seconds: float
    margin: float

    @cached_property
    def left_out(self) -> dict[str, str]:
        """Why a class was not replayed, by its id."""
        checks = [self.check, *(candidate.check for candidate in self.candidates)]
        return {query.id: query.untimed for check in reversed(checks) for query in check.queries if query.untimed}

    @property
    def is_undecided(self) -> bool:
        sides = self.candidates or [Candidate(self.current, self.current, self.check)]
        return any(side.doubt for side in self.candidates) or all(
            side.has_log and not side.compared_calls for side in sides
        )

    def ranked(self, candidate: Candidate) -> list[Timed]:
        """The queries that were timed, by the time that they add."""
        found = []
        for query in candidate.check.queries:
            before, after = (self.timings.get((side.id, query.id)) for side in (self.current, candidate.contender))
            if before and after and after.judgement:
                found.append(Timed(query, before, after, after.judgement))
        return sorted(found, key=lambda timed: -timed.added_seconds)

    def slower(self, candidate: Candidate) -> list[Timed]:
        """Beyond the noise, and by more than the margin."""
        judged = (timed for timed in self.ranked(candidate) if timed.judgement.verdict == "slower")
        return [timed for timed in judged if timed.judgement.ratio > 1 + self.margin]


def worse_plans(candidate: Candidate) -> list[Query]:
    return [query for query in candidate.check.queries if query.plans and query.plans.is_worse]


def work_list(candidate: Candidate) -> list[Finding]:
    """Its findings, and then each plan that is worse."""
    plans = [
        Finding(
            kind="statement",
            cause=f"plan of {query.id}",
            subjects=[query.query],
            blocks=False,
            error=plain(query.plans.worsening),
            remedy="Compare its two plans in the report, and add an index or a hint.",
            calls={query.id: query.calls},
            example=query.plans.example,
        )
        for query in worse_plans(candidate)
        if query.plans
    ]
    return [*candidate.findings, *plans]


class Affected(NamedTuple):
    """The `calls` of one query that one finding touches."""

    query: Query
    finding: Finding
    error: UserText
    calls: int


def affected_queries(candidate: Candidate) -> list[Affected]:
    """A finding quotes the error of the first query that had it. A query with just one obstacle has its own."""
    queries = {query.id: query for query in candidate.check.queries}
    obstacles = Counter(name for finding in candidate.obstacles for name in finding.calls)
    found = []
    for finding in candidate.findings:
        for name, calls in finding.calls.items():
            if query := queries.get(name):
                has_own = finding.blocks and obstacles[name] == 1 and query.candidate.status == "error"
                found.append(Affected(query, finding, query.candidate.reason if has_own else finding.error, calls))
    return sorted(found, key=lambda affected: (not affected.finding.blocks, -affected.calls))


def failures_in_replay(
    check: Check, before: Mapping[str, ClassTiming], after: Mapping[str, ClassTiming]
) -> list[Finding]:
    """The check runs one transaction at a time, and the replay many. A few errors there may be a matter of chance."""
    return [
        Finding(
            kind="statement",
            cause=f"replay of {query.id}",
            subjects=[query.query],
            blocks=True,
            error=plain(f"In the replay it fails in {ours.failed_share:.2%} of its calls, and only on this engine."),
            remedy=_BESIDE_OTHERS,
            calls={query.id: max(ours.errors)},
            example=query.example,
        )
        for query in check.queries
        if (ours := after.get(query.id)) and (theirs := before.get(query.id))
        if not any(theirs.errors) and all(ours.errors) and sum(ours.errors) >= _ENOUGH_FAILURES
    ]


def _of_log(campaign: Campaign, workload: str, checks: dict[str, Check], current: Contender) -> LogFindings:
    cells = [cell for cell in raw.valid(campaign, campaign.cells) if cell.workload == workload]
    point, reviews = main_point(cells), stored_reviews(campaign)
    cells = [cell for cell in cells if cell.point == point]
    others = [contender for contender in campaign.contenders.values() if contender.id != current.id]
    timed = timings(campaign, cells, current.id)

    def timings_of(contender: Contender) -> dict[str, ClassTiming]:
        return {query: timing for (name, query), timing in timed.items() if name == contender.id}

    def candidate(contender: Contender) -> Candidate:
        failures = failures_in_replay(checks[contender.id], timings_of(current), timings_of(contender))
        return Candidate(current, contender, checks[contender.id], reviews.get(contender.id), failures)

    return LogFindings(
        workload=workload,
        current=current,
        check=next(iter(checks.values())),
        candidates=[candidate(other) for other in others if other.id in checks],
        timings=timed,
        point=point,
        seconds=max((raw.run(campaign, cell).seconds or 0 for cell in cells), default=0),
        margin=campaign.manifest.margin,
    )


def unchecked(campaign: Campaign) -> list[str]:
    """A sentence for each candidate that an unfinished campaign has not got to."""
    stored, baseline = stored_checks(campaign), campaign.manifest.baseline
    logs = [spec.label or spec.name for spec in campaign.manifest.suite.workloads if spec.replays]
    return [
        f"{contender.label} has not been checked, since the campaign is unfinished. Give the same command again."
        for contender in campaign.contenders.values()
        if contender.id != baseline and any(contender.id not in stored.get(log, {}) for log in logs)
    ]


def of_campaign(campaign: Campaign) -> list[LogFindings]:
    """One for each query log on which a check has ended."""
    current = campaign.contenders.get(campaign.manifest.baseline or "")
    stored = stored_checks(campaign).items()
    return [_of_log(campaign, workload, checks, current) for workload, checks in stored if checks and current]
