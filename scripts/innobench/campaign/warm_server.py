"""One start of a contender, from its warm-up to its end."""

import os
from collections.abc import Mapping
from pathlib import Path

from innobench import settings
from innobench.campaign.client import Client, StopRule
from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.workbench import Workbench
from innobench.model.cell import CellKey, Mismatch, Start
from innobench.plan.server_spec import ServerSpec
from innobench.plan.warm_up import warm_up_phases
from innobench.results.private import MASKED_LOG
from innobench.results.writer import to_table
from innobench.server import verification
from innobench.server.deployment import PRIMARY, Deployment
from innobench.server.protocols import Started
from innobench.settings.server_files import masked_log
from innobench.stats import steady
from innobench.util.text import slug
from innobench.util.units import MIB, exact_size, switch

# Purging takes MariaDB up to a second, so smaller logs are left.
BINARY_LOG_BYTES = 64 * MIB


def describe_start(context: Context, first: CellKey, stem: str, started: Started) -> Start:
    seen = started.observation
    return Start(
        **first.model_dump(include={"contender", "scenario", "workload", "buffer_pool_bytes", "repeat"}),
        id=context.directory.next_start_id(stem),
        host=context.host_of(first),
        server_version=seen.variables["version"],
        dataset_bytes=started.snapshot.dataset_bytes,
        dataset_fingerprint=started.snapshot.fingerprint,
        dataset_notes=started.snapshot.remarks(context.plan.contenders[first.contender].label),
        tables=seen.tables,
        limits=seen.limits,
        allocators=seen.allocators,
        mismatches=started.mismatches,
        vm=started.vm,
    )


class WarmServer:
    """Making one runs the warm-up, with the workload of the `first` cell. If it is `stored`, `start` is its record."""

    def __init__(
        self, context: Context, first: CellKey, specs: Mapping[str, ServerSpec], deployment: Deployment, *, stored: bool
    ) -> None:
        self.context = context
        self.deployment = deployment
        self.primary = deployment.primary
        self.client = Client(context, deployment)
        self.start: Start | None = None
        self._specs, self._spec = specs, specs[PRIMARY]
        # For each stored role, its folder and the part of its error log that is there.
        self._stored: dict[str, tuple[Path, str]] = {}
        self.workbench = Workbench(context, deployment)
        name = "operations" if context.plan.workloads[first.workload].shares_start else slug(first.workload)
        self._stem = f"{name}_{first.contender}_{exact_size(first.buffer_pool_bytes)}"
        self._has_written = False
        stopped = self._warm_up(first, staged := context.directory.stage("start"))
        traffic = self._verify_traffic() if stopped else []
        if stored:
            self._store(first, staged, stopped, traffic)

    def pause(self) -> None:
        self.deployment.pause()
        self.client.pause()

    def resume(self) -> None:
        self.client.resume()
        self.deployment.resume()

    def settle_and_ramp(self, key: CellKey, output: Path) -> tuple[list[str], bool | None]:
        """Returns notes, and whether the server settled."""
        warmup, title = self.context.plan.suite.warmup, self.context.title(key)
        workload = self.context.plan.workloads[key.workload]
        self.context.progress.step(f"{title}: settling", minor=True)
        self._has_written |= workload.writes
        notes = self.primary.purge_binary_logs(BINARY_LOG_BYTES) if self._has_written else []
        settled = self.primary.settle(warmup.settle) if self._has_written else True
        # A ramp would use up the rows that a draining workload is there to measure.
        if warmup.ramp and not workload.drains:
            self.client.drive(f"{title}: ramp", workload, key, warmup.ramp, output)
        return notes, settled

    def broken_invariant(self, key: CellKey) -> str:
        """Check the server after load. Returns the cause of a failed cell if its data breaks an invariant."""
        self.deployment.check()
        self._verify_traffic()
        broken = self.primary.broken_invariants(key.workload)
        return f"a broken invariant: {'; '.join(broken)}" if broken else self.workbench.spoilt_by(key)

    def end(self) -> None:
        if not self.start:
            return
        for role in self._stored.keys() - {PRIMARY}:
            self.context.directory.amend(self._stored[role][0], self._later_log(role))
        files = {"status-after.txt": to_table(self.primary.status()), **self._later_log(PRIMARY)}
        # Under emulation the summary takes minutes.
        unwanted = self.context.exploring or self._spec.contender.emulated
        unwanted = unwanted or bool(switch(os.environ.get("INNOBENCH_SKIP_SUMMARY")))
        if not (unwanted or self.context.directory.has_summary(self._stem)):
            summary = self.primary.summary()
            files.update({name: text for name, text in summary.files.items() if name == "pt-mysql-summary.txt"})
            for note in summary.notes:
                self.context.progress.say(f"warning: {note}")
        self.context.directory.amend(self._stored[PRIMARY][0], files)

    def _later_log(self, role: str) -> dict[str, str]:
        later = self.deployment.servers[role].error_log().removeprefix(self._stored[role][1])
        return {"error-after.log": later} if later else {}

    def _publish(self, role: str, staged: Path, start: Start) -> None:
        server = self.deployment.servers[role]
        seen, log = server.started.observation, server.error_log()
        files = {"my.cnf": self._specs[role].config(), "variables.txt": to_table(seen.variables), "error.log": log}
        masked = {MASKED_LOG: masked_log(log)} if self.context.plan.suite.has_user_data else {}
        write_files(staged, {**files, "status-before.txt": to_table(seen.status), **masked})
        self._stored[role] = self.context.directory.publish_start(staged, start), log

    def _store(self, first: CellKey, staged: Path, stopped: str, traffic: list[Mismatch]) -> None:
        context, started = self.context, self.primary.started
        start = describe_start(context, first, f"{self._stem}_r{first.repeat}", started)
        others = [spec.label or spec.name for spec in self._spec.other_workloads]
        start = start.changed(
            mismatches=[*started.mismatches, *traffic], warmup_stopped=stopped, other_workloads=others
        )
        self._publish(PRIMARY, staged, start)
        self.start = start
        for role, server in self.deployment.servers.items():
            if role != PRIMARY:
                other = describe_start(context, first, f"{self._stem}_r{first.repeat}_{role}", server.started)
                self._publish(role, context.directory.stage("start"), other.changed(role=role))
        same_rows = start.dataset_fingerprint == context.directory.fingerprints.get(first.workload)
        if not same_rows and not self._spec.dataset.skip_refused:
            context.progress.say(
                f"warning: {start.id} holds other rows than the rest, so it cannot be compared with them"
            )

    def _warm_up(self, first: CellKey, staged: Path) -> str:
        """Returns why the last warm-up ended, or nothing if there was none."""
        suite, title = self.context.plan.suite, self.context.title(first, level=False)
        measured = self.context.plan.workloads[first.workload]
        if scan := self._spec.pool_bytes >= measured.dataset.estimated_bytes:
            self.context.progress.step(f"{title}: scanning every index", minor=True)
        for server in self.deployment.servers.values():
            server.get_ready(scan=scan, writes=self._spec.writes)
        phases = warm_up_phases(suite.warmup, measured)
        self._has_written = measured.writes
        stopped = ""
        for name, workload, seconds, threads in phases:
            if suite.adaptive and name == phases[-1].name:
                seconds = suite.caps.warmup or seconds
            key, output = first.changed(threads=threads, rate=None), staged / f"warmup-{name}.txt"
            rule = self._warm_rule() if suite.adaptive else None
            stopped = self.client.drive(f"{title}: {name} warm-up", workload, key, seconds, output, rule).stopped
        return stopped

    def _warm_rule(self) -> StopRule:
        counters: list[dict[str, float]] = []

        def rule(tps: list[float]) -> str | None:
            counters.append(self.primary.counters())
            return steady.warmed_up(tps, counters)

        return rule

    def _verify_traffic(self) -> list[Mismatch]:
        contender, before = self._spec.contender, self.primary.started.observation.status
        return verification.insist(contender, settings.verify_traffic(contender, before, self.primary.status()))
