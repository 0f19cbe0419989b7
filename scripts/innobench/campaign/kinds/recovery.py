"""The server is killed under steady load, or its machine loses power. It is started again on what it left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from innobench.campaign.drills.course import Course, Load
from innobench.campaign.drills.drill import DATABASE, Drill, as_administrator, failed, make_table, own, talking
from innobench.campaign.forecast import costs
from innobench.campaign.open_cell import OpenCell, Result
from innobench.campaign.server_set import ServerSet
from innobench.load import sql
from innobench.model.cell import CellKey
from innobench.plan.order import draw
from innobench.plan.plan import Plan
from innobench.results.drills import (
    AFTER,
    AFTER_LOG,
    CRASH_LOG,
    WARM_SHARE,
    Crash,
    Durability,
    first_reaching,
    warm_window,
)
from innobench.results.writer import to_json
from innobench.server.protocols import PoweredServer
from innobench.settings.known.redo import COMMIT_DURABILITY
from innobench.util.errors import RunFault

_MARKS = f"{DATABASE}.marks"
_LEAST_WAIT_SECONDS = 10
_AGE_SAMPLES = 200
_DURABILITY: dict[str, Durability] = {"0": "none", "2": "write"}


class _Crash:
    def __init__(self, cell: OpenCell) -> None:
        self._cell, self._course, self._server = cell, Course(cell), own(cell.server.primary)
        self._suite, self._variables = cell.server.context.plan.suite, self._server.started.observation.variables
        self._powered = cast(PoweredServer, self._server) if self._suite.crash == "power" else None
        self._age: int | None = None
        self._next_age = 0.0

    def _sample_age(self) -> None:
        self._next_age = time.monotonic() + max(self._suite.duration / _AGE_SAMPLES, 0.5)
        if (age := self._server.backlog().checkpoint_age_bytes) is not None:
            self._course.sample("checkpoint_age_bytes", age)
        self._age = age

    def _watch_age(self) -> None:
        if time.monotonic() >= self._next_age:
            self._sample_age()

    def _marking_seconds(self) -> float:
        """Longer than a server may wait to write its redo log, and ending anywhere within that wait."""
        wait = max(int(self._variables.get("innodb_flush_log_at_timeout", 1)), 1)
        return 0.5 + wait * (1 + draw(self._suite.seed, "crash", *self._cell.key.block) % 1000 / 1000)

    def _kill(self) -> tuple[float, list[int]]:
        """Returns when, and the last mark of each thread that the server had acknowledged."""
        course = self._course
        if not self._powered:
            self._server.start_recording(self._suite.whole_duration, host_only=True)
        with course.load(CRASH_LOG, rate=self._cell.key.rate, marks=_MARKS) as load:
            load.go_on(self._marking_seconds(), self._watch_age)
            _require_running(load)
            self._sample_age()
            course.step("recovering")
            load.sample()
            killed_at = course.clock()
            with self._crashing():
                marks = load.gauge.counts().marks
                load.sample()
        return killed_at, marks

    @contextmanager
    def _crashing(self) -> Iterator[None]:
        """Inside this the server acknowledges nothing more, and the load can still be asked what it saw."""
        if self._powered:
            with self._powered.losing_power():
                yield
        else:
            self._server.crash()
            yield

    def _recover(self) -> None:
        """How long a machine takes to boot is no figure of its server."""
        if self._powered:
            with self._course.off_the_clock():
                self._powered.power_on()
        self._server.recover()

    def _commit(self) -> tuple[float, dict[int, int]]:
        """Returns when the server took its first commit, and the marks that it still has."""
        with self._server.started.endpoint.connect(timeout=None) as connection:
            sql.query(connection, f"INSERT INTO {_MARKS} VALUES (-1, 0)")
            self._course.sample("transactions", self._course.transactions)
            return self._course.clock(), dict(sql.query(connection, f"SELECT id, number FROM {_MARKS}"))

    def _warm_up(self, since: float) -> RunFault | None:
        """Returns the error that the server gave the load, if it gave one."""
        course, wanted = self._course, WARM_SHARE * (self._cell.outcome.run.tps or 0)
        window, looked = warm_window(self._suite.duration), [since]

        def is_warm() -> bool:
            start, looked[0] = looked[0], max(course.clock() - 2 * window, since)
            return first_reaching(course.samples["transactions"], start, wanted, window) is not None

        course.step("warming up again")
        with course.load(AFTER_LOG, rate=self._cell.key.rate) as load:
            load.go_on(max(2 * self._suite.duration, _LEAST_WAIT_SECONDS), is_warm)
            return load.end_or_error()

    def _broken(self) -> list[str]:
        workload = self._cell.server.context.plan.workloads[self._cell.key.workload]
        with self._server.started.endpoint.connect(timeout=None) as connection:
            return replace(workload, invariants=workload.after_crash).check(connection)

    def run(self) -> Result:
        cell, course = self._cell, self._course
        if self._powered:  # Some servers never sync their accounts, and the drill has only just made its own.
            self._powered.sync()
        if not course.measure(self._watch_age):
            return cell.conclude()
        killed_at, marks = self._kill()
        try:
            self._recover()
        except RunFault as death:
            self._server.stop_recording(abort=True)
            return failed(cell.unchecked(death.details), f"the server did not come back after the crash: {death.cause}")
        committed_at, kept = self._commit()
        if self._powered:
            self._server.start_recording(self._suite.whole_duration, host_only=True)
        if fault := self._warm_up(committed_at):
            self._server.stop_recording(abort=True)
            return failed(cell.unchecked(fault.details), f"after the crash, the load fails: {fault.cause}")
        workload = cell.server.context.plan.workloads[cell.key.workload]
        durability = _DURABILITY.get(self._variables[COMMIT_DURABILITY.options[0]], "sync")
        crash = Crash(
            killed_at=killed_at,
            committed_at=committed_at,
            ended_at=course.clock(),
            checkpoint_age_bytes=self._age,
            acknowledged=sum(marks),
            lost=sum(max(number - kept.get(thread, 0), 0) for thread, number in enumerate(marks)),
            promised=durability == "sync" or (durability == "write" and not self._powered),
            power_cut=bool(self._powered),
            durability=durability,
            invariants=len(workload.invariants) + len(workload.after_crash),
        )
        course.keep_recording(self._server, AFTER)
        course.keep(crash.FILE, to_json(crash))
        result = cell.conclude()
        # Work that is left from the warm-up is part of the steady state, and no flaw of this run.
        result = replace(result, cell=result.cell.changed(settled=result.cell.settled or None))
        if broken := self._broken():
            return failed(result, f"a broken invariant: {'; '.join(broken)}")
        return replace(
            result, summary=f"{result.summary}, back in {committed_at - killed_at:.2f} s, {crash.lost:,} lost"
        )


def _require_running(load: Load) -> None:
    if load.has_ended:
        load.end()
        raise RunFault("the load ended before the crash", "A drill needs a workload that goes on until it is stopped.")


class Recovery(Drill):
    name = "recovery"

    def describe(self, plan: Plan, cells: list[CellKey]) -> list[tuple[str, str]]:
        crash = "virtual machine loses power" if plan.suite.crash == "power" else "server is killed"
        return [("drill", f"after each run the {crash} under load, and is started again")]

    def seconds(self, plan: Plan, cell: CellKey) -> float:
        """Recovery and warming up again are taken to last as long as the run, and two plain starts."""
        start = plan.contenders[cell.contender].engine.traits.start_seconds
        return costs.run_seconds(plan, cell) + 2 + 2 * start + max(plan.suite.duration / 2, 2)

    def result_bytes(self, plan: Plan) -> int:
        return 3 * costs.result_bytes(plan)

    def measure(self, servers: ServerSet, keys: list[CellKey]) -> list[Result]:
        [key] = keys
        with servers.attending(key) as server, talking(server.deployment):
            with as_administrator(server.primary) as connection:
                make_table(connection, _MARKS, key.threads)
                [(host,)] = sql.query(connection, "SELECT SUBSTRING_INDEX(CURRENT_USER(), '@', -1)")
                user = server.primary.started.endpoint.user
                sql.query(connection, f"GRANT SELECT, INSERT, UPDATE ON {_MARKS} TO %s@%s", user, host)
            return [_Crash(servers.begin(key)).run()]


KIND = Recovery()
