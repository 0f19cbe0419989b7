"""This host, and the servers that it starts."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path

from innobench import settings
from innobench.catalogue import Catalogue
from innobench.load.datasets.datadir import Datadir
from innobench.model.cell import Backlog
from innobench.plan.server_spec import ServerSpec
from innobench.results.catch_up import CatchUp
from innobench.server import backlog, binary_logs, disk_use, host, pausing, redo_log, snapshots, space, verification
from innobench.server.catch_up import catch_up
from innobench.server.datadir import candidates
from innobench.server.isolation.choice import Isolations
from innobench.server.launch import Launcher
from innobench.server.process import Address, Mysqld, running
from innobench.server.protocols import Recording, ServerHost, Started, Survey
from innobench.server.sql_server import SqlServer
from innobench.server.storage import Snapshot, Storage
from innobench.server.telemetry import Recorder, profile
from innobench.server.telemetry.instructions import InstructionCounter
from innobench.settings.known.file_io import ASYNC_IO
from innobench.settings.model import Target
from innobench.util.errors import RunFault
from innobench.util.locks import host_lock
from innobench.util.paths import cache_dir
from innobench.util.record import Record


class HostOptions(Record):
    """Where a host keeps its servers' data, and where they run and listen."""

    data_dir: Path | None = None
    server_cpus: str | None = None
    client_cpus: str | None = None
    address: Address = Address()


class LocalServer(SqlServer):
    """A server whose process and files are on this host."""

    def __init__(self, spec: ServerSpec, process: Mysqld, started: Started, cleanup: ExitStack) -> None:
        owner = process.admin.changed(database=started.endpoint.database)
        super().__init__(process.launcher.catalogue, spec, process, owner, started, cleanup)
        self.process = process
        self._data_dir = process.launcher.folder.parents[1]
        self._earlier_log = ""
        self._instructions: InstructionCounter | None = None
        # Now, while it has few threads. Those of sysbench's connections inherit the counter.
        if spec.count_instructions:
            with suppress(OSError):
                self._instructions = cleanup.enter_context(closing(InstructionCounter(process.pid)))

    def check(self, *, grace: float = 0) -> None:
        space.check(self._data_dir)
        super().check(grace=grace)

    def get_ready(self, *, scan: bool, writes: bool) -> None:
        """One keeps the disk busy and the other the CPUs, so they run side by side."""
        with space.watching(self._data_dir), ThreadPoolExecutor(1) as pool:
            writing = pool.submit(redo_log.write_once, self.process.launcher.folder / "data") if writes else None
            super().get_ready(scan=scan, writes=writes)
            if writing:
                writing.result()

    def purge_binary_logs(self, least_bytes: int = 0) -> list[str]:
        return binary_logs.purge(self.process, least_bytes)

    def settle(self, bound: float) -> bool | None:
        with backlog.showing_progress(self.process) if bound else nullcontext():
            return super().settle(bound)

    def backlog(self) -> Backlog:
        share = redo_log.share_written(self.process.launcher.folder / "data")
        return super().backlog().changed(redo_written=share)

    def start_recording(self, seconds: int, *, pausable: bool = False, host_only: bool = False) -> None:
        with space.watching(self._data_dir):
            super().start_recording(seconds, pausable=pausable, host_only=host_only)

    def stop_recording(self, *, abort: bool = False) -> Recording:
        with space.watching(self._data_dir):
            return super().stop_recording(abort=abort)

    def summary(self) -> Recording:
        with space.watching(self._data_dir):
            return super().summary()

    def error_log(self) -> str:
        return self._earlier_log + self.process.launcher.log

    def crash(self) -> None:
        self.process.kill()

    def recover(self) -> None:
        self._earlier_log = self.error_log()
        self.process = self._session = self._cleanup.enter_context(self.process.again())

    def catch_up(self, before: Backlog, bound: float) -> CatchUp:
        return catch_up(self.process, before, bound)

    def disk_bytes(self) -> int:
        return disk_use.disk_bytes(self.process.launcher.folder, self.process.pid)

    def cpus(self) -> list[int]:
        return sorted(os.sched_getaffinity(self.process.pid))

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="recording-", dir=self.process.launcher.folder))

    def _recorder(self, folder: Path, seconds: int, *, pausable: bool, host_only: bool) -> Recorder | profile.Profiler:
        admin, pid = self.process.admin, self.process.pid
        if host_only:
            return Recorder(self._catalogue, folder, seconds=seconds, data_dir=folder)
        if self._spec.profiling:
            return profile.Profiler(self._catalogue.spawner, admin, pid, folder, seconds=seconds)
        return Recorder(
            self._catalogue,
            folder,
            seconds=seconds,
            data_dir=folder,
            server_pid=pid,
            endpoint=admin,
            pausable=pausable,
            instructions=self._instructions,
        )


class LocalHost(ServerHost):
    """`close` ends the servers that are still alive, and lets the host go."""

    shared_with_client = True

    def __init__(self, catalogue: Catalogue, options: HostOptions, say: Callable[[str], None]) -> None:
        self._catalogue = catalogue
        self._options = options
        self._say = say
        self._storage = Storage(options.data_dir or cache_dir(), say)
        self._held = ExitStack()
        self._has_storage = False
        self._pausable: set[Path] = set()
        self._servers: set[LocalServer] = set()
        self.isolations = Isolations.here(catalogue, self._storage.root)

    def survey(self, *, probe: bool) -> Survey:
        self._cpus()
        root = self._storage.root
        return Survey(host=host.inspect(root, probe=probe), data_dir=root, snapshots=self._storage.names())

    def claim(self, holder: str) -> None:
        self._held.enter_context(host_lock(holder, self._say))
        self._take_storage()

    def load(self, spec: ServerSpec) -> Snapshot:
        with self._using_disk():
            if isinstance(dataset := spec.create_workload().dataset, Datadir):
                return candidates.ensure_loaded(self._catalogue, self._storage, spec, dataset)
            return snapshots.ensure_loaded(self._catalogue, self._storage, spec)

    @contextmanager
    def scratch_server(self, spec: ServerSpec) -> Iterator[Mysqld]:
        with self._using_disk(), snapshots.scratch_server(self._catalogue, self._storage, spec) as server:
            yield server

    def check_snapshot(self, spec: ServerSpec) -> None:
        name = spec.snapshot_name()
        if self._storage.has(name, spec.build) and not self._storage.find(name, spec.build, read_again=True):
            raise RunFault(f"the snapshot that {spec.contender.label} started from was damaged", "Check the data disk.")

    def start(self, spec: ServerSpec, *, empty: bool = False) -> LocalServer:
        with self._using_disk(), ExitStack() as stack:
            snapshot = snapshots.ensure_empty(self._catalogue, self._storage, spec) if empty else self.load(spec)
            folder = stack.enter_context(self._storage.server_folder())
            databases = spec.create_workload().dataset.databases
            self._storage.restore(spec.snapshot_name(empty=empty), spec.build, folder, writes=spec.writes)
            # It names the server that made the snapshot, and two servers of one name cannot replicate.
            (folder / "data/auto.cnf").unlink(missing_ok=True)
            launcher, options = self._launcher(spec, folder)
            # A port that the user has chosen serves only one server at a time.
            address = self._options.address.changed(port=0) if self._servers else self._options.address
            process = stack.enter_context(running(launcher, spec.config(), address, options))
            endpoint = process.admit_client(address, databases)
            snapshots.restore_counters(process, snapshot)
            if spec.for_a_check or spec.with_administrator:
                process.admit_administrator(address, endpoint.password)
            seen = verification.observe(process, *databases).changed(
                error_log=launcher.log,
                limits=process.limits() | settings.open_flags(process.pid),
                allocators=settings.mapped_allocators(process.pid),
            )
            self._try_pausing(spec, process, seen)
            started = Started(
                endpoint=endpoint,
                observation=seen,
                mismatches=verification.insist(spec.contender, verification.verify(spec, seen)),
                snapshot=snapshot,
                certificate=launcher.read_certificate(),
            )
            return self._keep(spec, process, started, stack)

    def start_again(self, spec: ServerSpec, folder_name: str, started: Started) -> LocalServer:
        """On the files that a server left when this host lost power. Any other use of the host would remove them."""
        with ExitStack() as stack:
            folder = stack.enter_context(self._storage.server_folder(folder_name))
            # They name a process of the last boot, whose number another may have by now.
            for stale in folder.glob("mysqld.*"):
                stale.unlink()
            launcher, options = self._launcher(spec, folder)
            address = self._options.address.changed(port=started.endpoint.port)
            process = stack.enter_context(running(launcher, spec.config(), address, options))
            return self._keep(spec, process, started, stack)

    def close(self) -> None:
        with self._held:
            for server in self._servers:
                self._held.callback(server.close)

    def _launcher(self, spec: ServerSpec, folder: Path) -> tuple[Launcher, list[str]]:
        """With the options for the server's command line."""
        cpus = host.cpus.choose(spec.cpus, None)[0] if spec.cpus else self._cpus()
        allocator = settings.ALLOCATOR.to_preload(spec.contender)
        launcher = Launcher(self._catalogue, spec.build, spec.contender.isolation, folder, cpus, allocator)
        options = launcher.certificate_options() if settings.needs_certificate(spec.contender) else []
        options += profile.SERVER_OPTIONS if spec.profiling else []
        return launcher, options + (["--sysdate-is-now"] if spec.for_a_check else [])

    def _keep(self, spec: ServerSpec, process: Mysqld, started: Started, stack: ExitStack) -> LocalServer:
        stack.callback(lambda: self._servers.discard(server))
        self._servers.add(server := LocalServer(spec, process, started, stack.pop_all()))
        return server

    def _try_pausing(self, spec: ServerSpec, process: Mysqld, seen: settings.Observation) -> None:
        untried = spec.pausing and spec.build.server not in self._pausable
        if untried and ASYNC_IO.read(seen, Target(spec.contender)) == "io_uring":
            pausing.require_survival(process)
            self._pausable.add(spec.build.server)

    def _cpus(self) -> list[int]:
        return host.cpus.choose(self._options.server_cpus, self._options.client_cpus)[0]

    def _take_storage(self) -> None:
        if not self._has_storage:
            self._held.enter_context(self._storage.in_use())
            self._has_storage = True

    @contextmanager
    def _using_disk(self) -> Iterator[None]:
        self._take_storage()
        space.check(self._storage.root)
        with space.watching(self._storage.root):
            yield
