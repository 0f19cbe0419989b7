"""Getting ready to measure: the host's fitness, its isolation, the locks, the engines and the manifest."""

import os
import secrets
import shutil
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from innobench.campaign import fit, inputs, manifest, vms
from innobench.campaign.context import Context
from innobench.campaign.directory import Directory
from innobench.campaign.forecast import describe, estimate
from innobench.campaign.planning import build_engines, with_files_moved
from innobench.campaign.progress import Progress
from innobench.campaign.ready import make_ready
from innobench.campaign.releases_between import build_between
from innobench.campaign.stored import Stored, inspect, mark_data_folders, stored_campaign
from innobench.catalogue import Catalogue
from innobench.catalogue.roots import holding_roots
from innobench.model.manifest import Environment, Manifest
from innobench.model.vm import VM
from innobench.plan.plan import Plan
from innobench.results import marks
from innobench.results.layout import STAGING
from innobench.results.marks import foreign_inputs
from innobench.results.reader import Campaign
from innobench.server import host
from innobench.server.protocols import ServerHost, Survey
from innobench.server.running.host import RunningHost
from innobench.server.vm.host import VmHost
from innobench.util.forking import call_in_child
from innobench.util.locks import campaign_lock, host_lock
from innobench.util.paths import cache_dir
from innobench.util.text import printable


@dataclass(frozen=True)
class Setup:
    """In its methods, `stored` is the campaign that is being continued. `data` names the data folders in `out`."""

    catalogue: Catalogue
    server_host: ServerHost
    out: Path
    progress: Progress
    data: set[str]
    exploring: bool = False

    def check_fit(self, plan: Plan, stored: Campaign | None, *, host_is_ours: bool) -> tuple[Plan, Survey]:
        """The first look also prints the plan. The second, once the host is ours, also probes its disk."""
        survey = self.server_host.survey(probe=host_is_ours and bool(plan.pinned) and not self.exploring)
        if not stored:
            asked, plan = plan, fit.with_room(plan, survey, host_is_ours=host_is_ours)
            if host_is_ours and plan is not asked:
                regrouped = plan.remarks == asked.remarks
                self.progress.say(f"note: {describe.groups_text(plan) if regrouped else plan.remarks[-1]}")
        kept = {cell.id for cell in stored.cells if cell.id not in stored.failed} if stored else set()
        pending = [cell for cell in plan.own_cells if cell.id not in kept]
        needs = estimate.needs(plan, pending, survey.snapshots)
        if not (host_is_ours or self.exploring):
            # What a plan can detect is worked out with scipy, which stays out of the process that measures.
            self.progress.say(call_in_child(partial(describe.as_text, plan, needs)))
        if pending or plan.untimed:
            fit.check(plan, needs, survey, self.out, host_is_ours=host_is_ours)
        return plan, survey

    def settle_isolation(self, plan: Plan, stored: Campaign | None) -> str:
        """The isolation of contenders for which the user chose none. A campaign that is continued keeps its own."""
        open_labels = {contender.label for contender in plan.pinned if not contender.isolation}
        for contender in stored.manifest.contenders if stored else ():
            if contender.label in open_labels:
                self.server_host.isolations.settle({*plan.isolations - {"", VM}, contender.isolation})
                return contender.isolation
        return self.server_host.isolations.settle(plan.isolations - {VM}, self.progress.say)

    def take_directory(self, stack: ExitStack) -> Stored | None:
        existed = self.out.exists()
        stack.enter_context(campaign_lock(self.out))
        campaign = stored_campaign(self.out, self.data)
        stack.callback(self._remove_if_unused, existed=existed)
        stored = inspect(campaign, self.catalogue.source) if campaign else None
        if stored:
            manifest.require_same_harness(self.out, stored.campaign.manifest, self.catalogue)
        else:
            marks.make_marked(self.out / STAGING)
        mark_data_folders(self.out, self.data)
        return stored

    def freeze(self, plan: Plan, stored: Stored | None) -> Plan:
        """From here on the user's own files are not read again, so they may be edited while the campaign runs."""
        copy = partial(inputs.kept, self.out) if stored else partial(inputs.keep, self.out, plan.suite)
        return with_files_moved(plan, copy, self.catalogue)

    def take_hosts(self, stack: ExitStack) -> None:
        holder = (
            f"{printable(str(self.out.absolute()))}, process {os.getpid()} on {host.name()} ({secrets.token_hex(4)})"
        )
        if not self.server_host.shared_with_client:
            stack.enter_context(host_lock(holder, self.progress.say))
        self.server_host.claim(holder)

    def complete(
        self, plan: Plan, found: Stored | None, stack: ExitStack, isolation: str, *, emulated: bool
    ) -> tuple[Context, Manifest]:
        """Build the engines, and settle what only they and the host can decide."""
        roots, say = stack.enter_context(holding_roots()), self.progress.say
        catalogue, isolations, local = self.catalogue, self.server_host.isolations, self.server_host.shared_with_client
        stored = found.campaign if found else None
        plan, builds = build_engines(plan, catalogue, roots, say, begun=stored is not None)
        between = build_between(plan, catalogue, roots, say) if local else {}
        images = vms.build(plan, catalogue, roots, say)
        plan, survey = self.check_fit(plan, stored, host_is_ours=True)
        guests = vms.sized(plan, images, stored.manifest if stored else None, emulated=emulated)
        closures = catalogue.closures(roots) | {name: build.closure for name, build in between.items()}
        closures |= guests.closures
        environment = Environment(package_set=catalogue.package_set, revision=catalogue.revision, closures=closures)
        server, notes = survey.host, guests.notes
        iops = stored.manifest.suite.probed_iops if stored else server.facts.iops
        if plan.wants_probe and iops is None and (iops := plan.suite.fallback_iops):
            notes.append(f"The data directory cannot be probed, so the suite's {iops} IOPS are assumed.")
        ready = make_ready(guests.given_to(plan), builds | between, isolation, iops)
        if isolation and not stored:
            server = server.changed(findings=[*server.findings, isolations.finding()])
            notes += [] if isolation == "nspawn" else [f"Isolation is {isolations.sentence(isolation)}."]
        client = server if local else host.inspect(self.out, probe=False)
        link = self.server_host.link(client.name, server.name)
        record = manifest.describe(ready, environment, [client, server], link, notes)
        if stored:
            record = manifest.continued(self.out, stored.manifest, record)
        for machine in [server] if local else [server, client]:
            if checks := [finding.check for finding in machine.findings if finding.level == "warn"]:
                self.progress.say(f"warning: `innobench doctor` has advice for {machine.name} on: {', '.join(checks)}")
        # Each side of a network scenario has a host to itself, and so is placed without regard to the other.
        _, cpus = host.cpus.choose(plan.suite.server_cpus if local else None, plan.suite.client_cpus)
        directory = Directory(self.out, found, private=plan.suite.has_user_data)
        designs = guests.designs(plan, catalogue, survey.data_dir or cache_dir(), say)
        starter = stack.enter_context(closing(VmHost(self.server_host, designs, say))) if designs else self.server_host
        hosts = RunningHost(starter, catalogue, say)
        names = server.name, client.name
        return Context(catalogue, ready, hosts, directory, self.progress, *names, cpus, self.exploring), record

    def _remove_if_unused(self, *, existed: bool) -> None:
        """A campaign that is refused before it begins leaves nothing behind, but for snapshots."""
        if (self.out / "manifest.json").exists() or (self.out / "source").exists():
            return
        if marks.is_marked(self.out / STAGING) and not foreign_inputs(self.out):
            for name in ("inputs", STAGING):
                shutil.rmtree(self.out / name, ignore_errors=True)
        if not existed:
            with suppress(OSError):
                (self.out / ".lock").unlink()
                self.out.rmdir()
