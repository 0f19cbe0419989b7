"""What every figure works with: the options, a throwaway data directory, and innobench's own parts."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from innobench.campaign.planning import make_plan
from innobench.campaign.ready import make_ready
from innobench.catalogue import Catalogue
from innobench.model.engine import Build
from innobench.plan.server_spec import ServerSpec
from innobench.server.local_host import HostOptions, LocalHost
from innobench.suite import loader
from innobench.suite.files import Document
from innobench.util.child import Child
from innobench.util.errors import RunFault
from innobench.util.locks import this_process
from innobench.util.progress import say

TABLES = 4
SUITE = "rw-local"


@dataclass(frozen=True)
class Options:
    """`pairs` is None where each figure takes its own default."""

    engine: str
    size: str
    workload: str
    threads: int
    rows: int
    seconds: int
    windows: int
    cells: int
    pairs: int | None


@dataclass(frozen=True)
class Bench:
    """`folder` is empty when a figure starts, so that no figure profits from another's snapshots."""

    options: Options
    catalogue: Catalogue
    build: Build
    isolation: str
    folder: Path

    @property
    def small_rows(self) -> int:
        return self.options.rows // 10

    def keys(self, rows: int) -> Document:
        """One level of one workload, with the data in memory, where the harness's share of the CPU shows most."""
        return {
            "workloads": [self.options.workload],
            "dataset": {"tables": TABLES, "rows": rows},
            "tiers": ["4/3"],
            "threads": [self.options.threads],
        }

    def spec(self, rows: int, settings: Document | None = None) -> ServerSpec:
        overrides = loader.Overrides(keys=self.keys(rows), engines=self.build.engine.id, settings=settings or {})
        builds = {self.build.engine.id: self.build}
        plan = make_plan(loader.load(SUITE, self.options.size, overrides), self.catalogue)
        return make_ready(plan, builds, self.isolation).server_spec(plan.cells[0])

    @contextmanager
    def host(self) -> Iterator[LocalHost]:
        """This host, with no campaign running beside it."""
        with closing(LocalHost(self.catalogue, HostOptions(data_dir=self.folder), say)) as host:
            host.claim(this_process("innobench overhead"))
            yield host

    def suite_file(self, keys: Document) -> Path:
        """A suite for the engine under test."""
        suite = {"extends": SUITE, "contenders": [{"engine": self.build.engine.id}], **keys}
        (path := self.folder / "overhead.json").write_text(json.dumps(suite), encoding="utf-8")
        return path

    def innobench(self, *arguments: str | Path, watch: Callable[[int], None] | None = None) -> tuple[float, str]:
        """Run the built program as a user would. Returns the seconds that it took, and its standard output."""
        child, began = Child(self.catalogue.harness, {"INNOBENCH_CACHE": str(self.folder)}), time.perf_counter()
        if (done := child.run(*arguments, quiet=True, watch=watch)).returncode:
            words = " ".join(map(str, arguments[:2]))
            raise RunFault(
                f"`innobench {words}` ended with exit code {done.returncode}", *done.stderr.splitlines()[-8:]
            )
        return time.perf_counter() - began, done.stdout
