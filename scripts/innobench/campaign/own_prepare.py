"""Running the `prepare` of a user's script. That comes before the plan, whose tiers are shares of what it makes."""

import hashlib
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from innobench.campaign.planning import make_plan
from innobench.campaign.throwaway import first_contender
from innobench.catalogue import Catalogue
from innobench.load.datasets.base import DATABASE
from innobench.load.datasets.prepared import write_dump
from innobench.load.sysbench import Sysbench
from innobench.load.workloads import WorkloadSpec
from innobench.plan.plan import Plan
from innobench.results import checksums
from innobench.results.marks import make_marked
from innobench.results.reader import open_campaign
from innobench.server.storage import Storage
from innobench.suite.loader import Chosen
from innobench.suite.schema import Suite
from innobench.util.errors import InputError
from innobench.util.locks import host_lock, this_process
from innobench.util.paths import cache_dir
from innobench.util.text import slug

# Raise this when the same script gives another dump than before.
_WRITER = 1


def _name(spec: WorkloadSpec) -> str:
    return spec.label or spec.name


def awaits_prepare(suite: Suite) -> bool:
    return any(spec.prepare and not spec.prepared for spec in suite.with_sources().workloads)


def as_recorded(suite: Suite, out: Path) -> Suite:
    """A campaign that is continued keeps the rows that it began with, and the modules of a script that is gone."""
    if not any(spec.script for spec in suite.workloads) or not (out / "manifest.json").is_file():
        return suite
    stored, workloads = open_campaign(out).manifest.suite, []
    for spec in suite.workloads:
        if spec.script and (recorded := stored.workload(_name(spec))):
            recorded = recorded.relocated(lambda path: out.absolute() / "inputs" / path.name)
            taken = {"prepare", "prepared", *(["modules"] if recorded.script == spec.script else [])}
            spec = spec.changed(**{key: getattr(recorded, key) for key in taken if getattr(spec, key) in (None, {})})
        workloads.append(spec)
    return suite.changed(workloads=workloads)


@dataclass(frozen=True)
class Preparer:
    """It works on this host, and keeps its dumps among the snapshots.

    If the campaign's servers are `remote`, then `data_dir` and the suite's isolation are not for this host.
    """

    catalogue: Catalogue
    data_dir: Path | None
    say: Callable[[str], None]
    remote: bool = False

    @property
    def _data_dir(self) -> Path:
        return self.data_dir if self.data_dir and not self.remote else cache_dir()

    def complete(self, chosen: Chosen, *, run: bool = True) -> Chosen:
        """The suite with a dump for each script that prepares its own data. Without `run`, only those that exist."""
        if not awaits_prepare(chosen.suite):
            return chosen
        suite = chosen.suite.with_sources()
        plan = make_plan(replace(chosen, suite=suite), self.catalogue)
        workloads = []
        for spec in suite.workloads:
            if spec.prepare and not spec.prepared:
                dump = self._place(plan, spec)
                if dump.is_file() or (run and self._prepare(plan, spec, dump)):
                    spec = spec.changed(prepared=dump)
                elif run:
                    self.say(f"note: the prepare of {spec.name} made no table, so it runs on the sbtest tables")
                    spec = spec.changed(prepare=False)
            workloads.append(spec)
        return replace(chosen, suite=suite.changed(workloads=workloads))

    def _place(self, plan: Plan, spec: WorkloadSpec) -> Path:
        """A script may define other tables for another family."""
        workload, family = plan.workloads[_name(spec)], plan.entered[0].engine.family
        files = [checksums.digest(path) for path in spec.files()]
        subject = [_WRITER, files, dict(workload.options), workload.distribution, spec.prepare_threads, family]
        digest = hashlib.sha256(json.dumps(subject, sort_keys=True).encode()).hexdigest()
        return Storage(self._data_dir).prepared(digest) / f"{slug(spec.name)}-prepared.sql.gz"

    def _prepare(self, plan: Plan, spec: WorkloadSpec, dump: Path) -> bool:
        """False if it made no table."""
        if self.remote or plan.kernels:
            plan = replace(plan, entered=[contender.changed(isolation="", kernel="") for contender in plan.entered])
        name = _name(spec)
        with (
            host_lock(this_process(f"the prepare of {spec.name}"), self.say),
            first_contender(plan, self.catalogue, name, data_dir=self._data_dir, say=self.say) as (host, server_spec),
        ):
            self.say(f"running the prepare of {spec.name} on {server_spec.build.engine.id}, once for all contenders")
            with host.scratch_server(server_spec) as server:
                server.query(f"CREATE DATABASE {DATABASE}")
                login = server.admin.changed(database=DATABASE)
                try:
                    sent = Sysbench(self.catalogue).prepare(
                        plan.workloads[name], login, threads=spec.prepare_threads or 1
                    )
                except InputError:
                    server.check_alive(grace=1)
                    raise
                self.say(f"saving what {spec.name} prepared")
                make_marked(dump.parent)
                with tempfile.TemporaryDirectory(dir=dump.parent) as folder:
                    with server.talking(), login.connect(timeout=None) as connection:
                        has_tables = write_dump(connection, sent, draft := Path(folder, dump.name), spec.name)
                    # A campaign that had the host before this one may have made it, and its rows stay.
                    if has_tables and not dump.exists():
                        draft.chmod(0o600)
                        draft.replace(dump)
                return has_tables
