"""A schema change runs while the load goes on at a fixed rate."""

import re
import time
from contextlib import ExitStack, suppress
from dataclasses import replace

import pymysql

from innobench.campaign.drills import algorithm
from innobench.campaign.drills.course import Course, Load
from innobench.campaign.drills.drill import Drill, as_administrator, failed, own, said, talking
from innobench.campaign.drills.statements import Outcome, Statements, holding, quoted_tables
from innobench.campaign.forecast import costs
from innobench.campaign.open_cell import OpenCell, Result
from innobench.campaign.server_set import ServerSet
from innobench.load import sql
from innobench.load.datasets.sbtest import Sbtest
from innobench.model.cell import CellKey
from innobench.model.workload_spec import WorkloadSpec
from innobench.plan.plan import Plan
from innobench.privacy.suites import shown_change
from innobench.results.drills import AFTER, ALTER_LOG, Altered
from innobench.results.sysbench import Run, parse
from innobench.results.writer import to_json
from innobench.server.backlog import STUCK_SECONDS
from innobench.sqltext import schema_change
from innobench.util.errors import InputError, RunFault
from innobench.util.text import listing

_LEAD_SECONDS, _TAIL_SECONDS = 0.5, 1
# The 99th percentile needs so many transactions, however quick the change is.
_FEWEST = 150
_TICK = 0.05
_LOCK_SECONDS = 120
# sysbench's own three, and those by which a server asks for a retry after a table has changed.
_RETRIED = {"mysql-ignore-errors": "1213,1020,1205,1412,1615"}
_UNWRITTEN = """
SELECT table_name FROM information_schema.tables
WHERE table_schema = %s AND table_name = %s AND engine = 'InnoDB' AND update_time IS NULL
"""


def _spec(plan: Plan, workload: str) -> WorkloadSpec:
    return plan.suite.workloads[list(plan.workloads).index(workload)]


class _Change:
    def __init__(self, cell: OpenCell, admin: sql.Connection, spec: WorkloadSpec, foreseen: algorithm.Foreseen) -> None:
        self._cell, self._admin, self._spec, self._foreseen = cell, admin, spec, foreseen
        self._course, self._server = Course(cell), own(cell.server.primary)
        self._login = self._server.started.endpoint
        self._disk_before = self._peak = 0

    def _unwritten(self) -> list[str]:
        """InnoDB forgets at a start when a table last changed. Releases that never note it give no answer."""
        with suppress(pymysql.OperationalError):
            sql.query(self._admin, "SET information_schema_stats_expiry = 0")
        noted = "SELECT 1 FROM information_schema.tables WHERE engine = 'InnoDB' AND update_time IS NOT NULL LIMIT 1"
        tables = schema_change.tables(self._spec.alter or "") if sql.query(self._admin, noted) else []
        return [
            name for place, name in tables if sql.query(self._admin, _UNWRITTEN, place or self._login.database, name)
        ]

    def _sample_disk(self) -> None:
        self._course.sample("extra_disk_bytes", extra := max(self._server.disk_bytes() - self._disk_before, 0))
        self._peak = max(self._peak, extra)

    def _change(self, load: Load) -> tuple[float, Outcome]:
        hold, text = self._spec.open_transaction or 0, self._spec.alter or ""
        change = Statements(self._login, schema_change.statements(text), hold + _LOCK_SECONDS)

        def is_done() -> bool:
            self._sample_disk()
            return change.done

        with ExitStack() as transaction:
            if hold:
                transaction.enter_context(holding(self._login, quoted_tables(text)))
            self._disk_before = self._server.disk_bytes()
            load.gauge.open_window()
            with change:
                load.go_on(hold, is_done, tick=_TICK)
                transaction.close()
                load.go_on(each_tick=is_done, tick=_TICK)
                # The load may have failed, and the server goes on without it.
                while not change.done:
                    self._cell.server.client.check()
                    time.sleep(_TICK)
                return change.began, change.outcome()

    def _drain(self, load: Load, seconds: float) -> None:
        """All that became due must finish, since those that waited longest would otherwise not count."""
        load.gauge.close_window(max(_TAIL_SECONDS, _FEWEST / (self._cell.key.rate or 1) - seconds))
        finished = -1
        while not load.has_ended and finished < (finished := load.gauge.finished()):
            load.go_on(STUCK_SECONDS)

    def run(self) -> Result:
        cell, course, context = self._cell, self._course, self._cell.server.context
        if not course.measure():
            return cell.conclude()
        text = self._spec.alter or ""
        before, unwritten = algorithm.state(self._admin, text), self._unwritten()
        course.step("changing the schema")
        self._server.start_recording(context.plan.suite.whole_duration)
        with course.load(ALTER_LOG, pace=cell.key.rate, options=_RETRIED) as load:
            load.go_on(_LEAD_SECONDS)
            _require_running(load, "before")
            began, outcome = self._change(load)
            if load.has_ended and not load.process.failing:
                _require_running(load, "during")
            self._drain(load, outcome.ended - began)
            course.keep_recording(self._server, AFTER)
            if fault := load.end_or_error():
                return failed(cell.unchecked(fault.details), f"the change breaks the load: {fault.cause}")
            during, counts = parse(load.process.text()), load.gauge.counts()
        if (broken := _newly_failing(cell.outcome.run, during)) and not outcome.refusal:
            return failed(cell.unchecked([]), f"the change breaks the load: {broken} of its queries began to fail")
        used = algorithm.algorithm_of(before, algorithm.state(self._admin, text), self._foreseen, outcome)
        complaints = [outcome.refusal] if outcome.refusal else outcome.warnings
        found = Altered(
            began_at=course.clock(began),
            ended_at=course.clock(outcome.ended),
            algorithm=used,
            error=said(context, *complaints[0]) if complaints else "",
            longest_stall_s=round(counts.longest_silence, 4),
            slowest_ms=round(counts.slowest_ms, 3),
            latencies=counts.latencies,
            retries=counts.retries,
            peak_disk_bytes=self._peak,
            unwritten=unwritten,
            empty=self._foreseen.empty,
        )
        course.keep(found.FILE, to_json(found))
        summary = f"{used} in {outcome.ended - began:.2f} s, longest stall {found.longest_stall_s:.2f} s"
        return replace(cell.conclude(), summary=summary)


def _newly_failing(before: Run, during: Run) -> int:
    """A replay goes on after an error. The end of a change may cost each thread one, which is no lasting fault."""
    sound = (name for name, figures in before.query_classes.items() if not figures.get("errors"))
    calls = (during.query_classes.get(name, {}) for name in sound)
    return sum(figures.get("errors", 0) > (during.threads or 0) for figures in calls)


def _require_running(load: Load, when: str) -> None:
    if load.has_ended:
        load.end()
        raise RunFault(
            f"the load ended {when} the change", "A drill needs a workload that goes on until it is stopped."
        )


class Alter(Drill):
    name = "alter"

    def require(self, plan: Plan) -> None:
        """Only the tables of sysbench's own scripts are known before a server has them."""
        for name, load in plan.workloads.items():
            spec, databases = _spec(plan, name), load.dataset.databases
            if foreign := {place for place, _ in schema_change.tables(spec.alter or "")} - {"", *databases}:
                raise InputError(
                    f"the change {name} names the database {min(foreign)}, but the data is in {listing(databases)}",
                    "Leave that name out. A dump of one database keeps its name with `database` under [dataset].",
                )
            if plan.suite.dataset.files() or spec.script or isinstance(load.dataset, Sbtest):
                continue
            if any(re.fullmatch(r"sbtest\d+", table) for _, table in schema_change.tables(spec.alter or "")):
                raise InputError(
                    f"the change {name} is for sysbench's tables, which the workload {spec.name} does not have",
                    'Give a statement for its own tables, as in --alter "ALTER TABLE … ADD COLUMN note TEXT".',
                )

    def describe(self, plan: Plan, cells: list[CellKey]) -> list[tuple[str, str]]:
        hidden, specs = plan.suite.has_user_data, plan.suite.workloads
        return [
            ("change", shown_change(spec.label or spec.name, spec.alter or "", spec.open_transaction, hidden=hidden))
            for spec in specs
        ]

    def seconds(self, plan: Plan, cell: CellKey) -> float:
        """A change is taken to last as long as loading one table does."""
        dataset, spec = plan.workloads[cell.workload].dataset, _spec(plan, cell.workload)
        change = dataset.load_seconds / max(dataset.table_count, 1) + (spec.open_transaction or 0)
        return costs.run_seconds(plan, cell) + _LEAD_SECONDS + _TAIL_SECONDS + change

    def result_bytes(self, plan: Plan) -> int:
        return 3 * costs.result_bytes(plan)

    def measure(self, servers: ServerSet, keys: list[CellKey]) -> list[Result]:
        [key], plan = keys, servers.context.plan
        spec, engine = _spec(plan, key.workload), plan.contenders[key.contender].engine
        with servers.attending(key) as server, talking(server.deployment), as_administrator(server.primary) as admin:
            foreseen = algorithm.foresee(engine, server.primary.started.endpoint, admin, spec.alter or "")
            return [_Change(servers.begin(key), admin, spec, foreseen).run()]


KIND = Alter()
