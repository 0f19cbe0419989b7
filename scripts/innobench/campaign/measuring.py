"""One server start: warmed up, recorded in the result directory, and then measured level by level."""

import time
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from innobench import settings
from innobench.campaign.client import Client, StopRule
from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.starts import describe_start
from innobench.load.outcome import SysbenchOutcome
from innobench.load.process import SysbenchProcess
from innobench.model.cell import Cell, CellKey, Mismatch, Start
from innobench.model.latency_target import LatencyTarget
from innobench.plan.server_spec import ServerSpec
from innobench.results.private import MASKED_LOG
from innobench.results.trials import rate_limits
from innobench.results.writer import to_table
from innobench.server import verification
from innobench.server.protocols import Server
from innobench.settings.server_files import masked_log
from innobench.stats import steady
from innobench.util.text import slug
from innobench.util.units import exact_size


def failed_cell(context: Context, key: CellKey, start: Start | None) -> Cell:
    """A cell is failed until it is known to be otherwise. It has the fingerprint of the rows that its server had."""
    return Cell(
        **key.model_dump(),
        status="failed",
        start=start.id if start else None,
        host=context.host_of(key),
        client_host=context.client_host,
        attempt=context.directory.next_attempt(key),
        dataset_fingerprint=start.dataset_fingerprint if start else "",
    )


class MeasuredServer:
    """Call `warm_up` first and `end` last. Faults raise RunFault.

    A cell is `prepare`, then `measure_alone` or the turns from `begin_turns` to `end_turns`, and then `conclude`.
    The trials of a search for a latency target come after that.
    """

    def __init__(self, context: Context, first: CellKey, spec: ServerSpec, server: Server) -> None:
        self._context = context
        self._suite = context.plan.suite
        self._first = first
        self._spec = spec
        self._server = server
        self._workload = context.plan.workloads[first.workload]
        self._stem = f"{slug(first.workload)}_{first.contender}_{exact_size(first.buffer_pool_bytes)}"
        self.start: Start | None = None
        self.tps = 0.0

    def warm_up(self) -> None:
        context, first = self._context, self._first
        started = self._server.started
        self._client = Client(context, self._server)
        staged = context.directory.stage("start")
        seen = started.observation
        files = {"my.cnf": self._spec.config(), "variables.txt": to_table(seen.variables)}
        write_files(staged, {**files, "status-before.txt": to_table(seen.status)})
        stopped = self._run_warm_ups(staged)
        traffic = self._verify_traffic() if stopped else []
        if self._spec.profiling:
            return
        self._log = self._server.error_log()
        files = {"error.log": self._log}
        write_files(staged, files | ({MASKED_LOG: masked_log(self._log)} if self._suite.has_user_data else {}))
        start = describe_start(context, first, f"{self._stem}_r{first.repeat}", started).model_copy(
            update={"mismatches": [*started.mismatches, *traffic], "warmup_stopped": stopped}
        )
        self._published = context.directory.publish_start(staged, start)
        self.start = start
        same_rows = start.dataset_fingerprint == context.directory.fingerprints.get(first.workload)
        if not same_rows and not self._spec.dataset.skip_refused:
            context.progress.say(
                f"warning: {start.id} holds other rows than the rest, so it cannot be compared with them"
            )

    def pause(self) -> None:
        self._server.pause()
        self._client.pause()

    def resume(self) -> None:
        self._client.resume()
        self._server.resume()

    def check(self) -> None:
        self._client.check()

    def prepare(self, key: CellKey, staged: Path) -> None:
        """Begin a cell, whose raw files go into a staged folder."""
        self._key, self._staged = key, staged
        self._notes, settled = self._settle_and_ramp(key, staged / "ramp.txt")
        backlog, offset = self._server.backlog(), self._clock_offset_ms() if key.network else None
        self._before = {"settled": settled, "backlog": backlog, "clock_offset_ms": offset}

    def _settle_and_ramp(self, key: CellKey, output: Path) -> tuple[list[str], bool | None]:
        """Returns notes, and whether the server settled."""
        suite, title = self._suite, self._context.title(key)
        self._context.progress.step(f"{title}: settling", minor=True)
        notes = self._server.purge_binary_logs() if self._workload.writes else []
        settled = self._server.settle(suite.warmup.settle) if self._workload.writes else True
        # A ramp would use up the rows that a draining workload is there to measure.
        if suite.warmup.ramp and not self._workload.drains:
            self._client.drive(f"{title}: ramp", self._workload, key, suite.warmup.ramp, output)
        return notes, settled

    def measure_alone(self) -> None:
        suite, key = self._suite, self._key
        # At a fixed rate TPS is flat by construction, and says nothing of how well the latency is known.
        # Before a search, the number of transactions must tell what its trials can make.
        # A log's mix of queries changes as it goes, so a steady stretch says nothing of the rest.
        may_stop = suite.adaptive and not (key.rate or suite.slo or self._spec.profiling or self._workload.log)
        rule = partial(steady.should_stop, limit=suite.duration) if may_stop else None
        step = f"{self._context.title(key)}: {'profiling' if self._spec.profiling else 'measuring'}"
        self._server.start_recording(suite.duration)
        self._keep(self._client.measure(step, self._workload, key, self._staged, rule))

    def begin_turns(self, stack: ExitStack) -> SysbenchProcess:
        """Its sysbench, connected and stopped. It lives no longer than `stack`."""
        return self._client.begin_turns(self._workload, self._key, self._staged, stack)

    def end_turns(self, process: SysbenchProcess) -> None:
        self._keep(self._client.end_turns(self._workload, self._key, process))

    def _keep(self, outcome: SysbenchOutcome) -> None:
        recording = self._server.stop_recording()
        for note in (*self._notes, *outcome.notes):
            self._context.progress.warn_once(note)
        write_files(self._staged, recording.files)
        self._notes += [*outcome.notes, *recording.notes, *self._client.notes]
        self._outcome, self.tps = outcome, outcome.run.tps or 0.0

    def conclude(self, *, partners: list[str]) -> Cell:
        outcome, broken = self._outcome, self.breach()
        return failed_cell(self._context, self._key, self.start).model_copy(
            update={
                "status": "failed" if broken else outcome.status,
                "cause": broken or outcome.cause,
                "began": outcome.began,
                "ended": outcome.ended,
                "stopped": outcome.stopped,
                "partners": partners,
                "notes": self._notes,
                **self._before,
            }
        )

    def breach(self) -> str:
        """Check the server after load. Returns the cause of a failed cell if its data breaks an invariant."""
        self._server.check()
        self._verify_traffic()
        broken = self._server.broken_invariants()
        return f"a broken invariant: {'; '.join(broken)}" if broken else ""

    def rate_limits(self, target: LatencyTarget) -> tuple[int, int] | None:
        """Those that follow from the cell that was just measured."""
        return rate_limits(self._outcome.run, target, self._suite.duration)

    def try_rate(self, key: CellKey, output: Path) -> SysbenchOutcome:
        """Offer the key's rate as a cell at that rate would, but without telemetry."""
        notes, _ = self._settle_and_ramp(key, output.with_stem(f"{output.stem}-ramp"))
        step, seconds = f"{self._context.title(key)}: trying", self._suite.duration
        outcome = self._client.drive(step, self._workload, key, seconds, output, watch=lambda _pid: None)
        return replace(outcome, notes=(*notes, *outcome.notes))

    def end(self) -> None:
        if not self.start:
            return
        files = {"status-after.txt": to_table(self._server.status())}
        if later := self._server.error_log().removeprefix(self._log):
            files["error-after.log"] = later
        if not self._context.directory.has_summary(self._stem):
            summary = self._server.summary()
            files.update({name: text for name, text in summary.files.items() if name == "pt-mysql-summary.txt"})
            for note in summary.notes:
                self._context.progress.say(f"warning: {note}")
        self._context.directory.amend(self._published, files)

    def _clock_offset_ms(self) -> float:
        """Taken for each cell, since two clocks drift apart or are set in the course of a campaign."""
        asked, there, answered = time.time(), self._server.clock(), time.time()
        return round(1000 * (there - (asked + answered) / 2), 3)

    def _run_warm_ups(self, staged: Path) -> str:
        """Returns why the last warm-up ended, or nothing if there was none."""
        suite, title = self._suite, self._context.title(self._first, level=False)
        if self._spec.pool_bytes >= self._workload.dataset.estimated_bytes:
            self._context.progress.step(f"{title}: scanning every index", minor=True)
            self._server.scan()
        phases = [
            (name, workload, seconds, threads)
            for name, seconds, threads in (
                ("read", suite.warmup.read, suite.warmup.read_threads),
                ("write", suite.warmup.write, suite.warmup.write_threads),
            )
            if seconds and (workload := self._workload.warmup(name == "write"))
        ]
        stopped = ""
        for name, workload, seconds, threads in phases:
            if suite.adaptive and name == phases[-1][0]:
                seconds = suite.caps.warmup or seconds
            key = self._first.model_copy(update={"threads": threads, "rate": None})
            rule = self._warm_rule() if suite.adaptive else None
            output = staged / f"warmup-{name}.txt"
            stopped = self._client.drive(f"{title}: {name} warm-up", workload, key, seconds, output, rule).stopped
        return stopped

    def _warm_rule(self) -> StopRule:
        counters: list[dict[str, float]] = []

        def rule(tps: list[float]) -> str | None:
            counters.append(self._server.counters())
            return steady.warmed_up(tps, counters)

        return rule

    def _verify_traffic(self) -> list[Mismatch]:
        contender, before = self._spec.contender, self._server.started.observation.status
        return verification.insist(contender, settings.verify_traffic(contender, before, self._server.status()))
