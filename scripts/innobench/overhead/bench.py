"""What every figure works with: the options, a throwaway data directory, and innobench's own parts."""

import json
import os
import secrets
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.engine import Build
from innobench.errors import RunFault
from innobench.plan.planner import make_plan
from innobench.server.jobs import Jobs
from innobench.server.local_host import Node
from innobench.server.protocols import Job, Site
from innobench.suite import loader
from innobench.suite.files import Document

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
    say: Callable[[str], None]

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

    def job(self, node: Node, rows: int, settings: Document | None = None) -> Job:
        overrides = loader.Overrides(keys=self.keys(rows), engines=self.build.engine.id, settings=settings or {})
        builds = {self.build.engine.id: self.build}
        plan = make_plan(loader.load(SUITE, self.options.size, overrides), self.catalogue)
        plan = plan.on_host(builds, self.isolation, None)
        return Jobs(plan, builds, node).of(plan.cells[0])

    @contextmanager
    def node(self) -> Iterator[Node]:
        """The host, with no campaign running beside it."""
        site = Site(data_dir=self.folder, password=secrets.token_hex(16))
        with closing(Node(self.catalogue, site, self.say)) as node:
            node.claim(f"innobench overhead, process {os.getpid()}")
            yield node

    def suite_file(self, keys: Document) -> Path:
        """A suite for the engine under test. Each JSON value used here is also valid TOML."""
        lines = [f'extends = "{SUITE}"', f'contenders = [{{ engine = "{self.build.engine.id}" }}]']
        for name, value in keys.items():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            lines += [f"{name}{part and '.'}{part} = {json.dumps(item, ensure_ascii=False)}" for part, item in parts]
        path = self.folder / "overhead.toml"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    def innobench(self, *arguments: str | Path, watch: Callable[[int], None] | None = None) -> tuple[float, str]:
        """Run the built program as a user would. Returns the seconds that it took, and its standard output.

        `watch` is called with its process id twice a second.
        """
        program = self.catalogue.harness / "bin" / "innobench"
        began = time.perf_counter()
        with subprocess.Popen(
            [self.catalogue.tool("setpriv"), "--pdeathsig", "TERM", program, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "INNOBENCH_CACHE": str(self.folder)},
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        output, errors = process.communicate(timeout=0.5 if watch else None)
                        break
                    if watch:
                        watch(process.pid)
            except BaseException:
                process.send_signal(signal.SIGINT)
                process.communicate()
                raise
        if process.returncode:
            words = " ".join(map(str, arguments[:2]))
            raise RunFault(f"`innobench {words}` ended with exit code {process.returncode}", *errors.splitlines()[-8:])
        return time.perf_counter() - began, output
