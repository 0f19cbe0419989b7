"""The server's host, as a campaign sees it.

Everything that happens on that host goes through a public method of `Node`, and every argument and result can travel
as JSON. That is what lets a local and a remote campaign share one lifecycle.
"""

import errno
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from innobench import host, settings
from innobench.catalogue import Catalogue
from innobench.engine import Build
from innobench.errors import RunFault
from innobench.locks import host_lock
from innobench.paths import cache_dir
from innobench.server import backlog, certificate, snapshots, space, verification
from innobench.server.isolation.backend import Obstacle
from innobench.server.isolation.probe import probe as probe_isolation
from innobench.server.launch import Launcher, spawner_for
from innobench.server.process import Server, running
from innobench.server.protocols import DATABASE, Job, Recording, Site, Started, Survey
from innobench.server.storage import Snapshot, Storage
from innobench.sql import Endpoint
from innobench.telemetry import Recorder, profile, status, summary

_CHECK_SECONDS = 6 * 3600


def _texts(folder: Path) -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8", errors="replace") for path in sorted(folder.iterdir())}


class Node:
    """Call it from the main thread, and `close` it in the end. It runs one server at a time."""

    def __init__(self, catalogue: Catalogue, site: Site, say: Callable[[str], None]) -> None:
        self._catalogue = catalogue
        self._site = site
        self._say = say
        self._storage = Storage(site.data_dir or cache_dir())
        self._held = ExitStack()
        self._life = ExitStack()
        self._launcher: Launcher | None = None
        self._current: tuple[Server, Job] | None = None
        self._recording: tuple[Recorder | profile.Profiler, Path] | None = None

    def survey(self, probe: bool) -> Survey:
        """Look at the host. Without `probe`, which loads the disk, this disturbs no other campaign."""
        self._cpus()
        root = self._storage.root
        facts = host.inspect(root, probe=probe)
        return Survey(host=facts, data_dir=root, snapshots=self._storage.names())

    def obstacle(self, isolation: str) -> Obstacle | None:
        """What keeps that isolation from working on this host."""
        return probe_isolation(self._catalogue, self._storage.root, isolation)

    def claim(self, holder: str | None) -> None:
        """Take the data directory and, for a `holder` that will measure, wait to have the host alone."""
        if holder:
            self._held.enter_context(host_lock(holder, self._say))
        self._held.enter_context(self._storage.in_use())

    def receive_engine(self, build: Build) -> None:
        """Make an engine's closure present on this host, which locally it is."""

    def receive_file(self, path: Path) -> Path:
        """Make one of the user's files present on this host, and return its path here."""
        return path

    def try_out(self, job: Job) -> None:
        """Start a configuration on an empty data directory, and raise InputError unless it comes up as written."""
        try:
            self.start(job, False)
        except RunFault as fault:
            raise verification.explain_failure(job.contender, fault) from None
        finally:
            self.stop()

    def load(self, job: Job) -> Snapshot:
        with self._using_disk():
            return snapshots.ensure_loaded(self._catalogue, self._storage, job)

    def start(self, job: Job, with_data: bool) -> Started:
        """Start a verified server on a fresh copy of its snapshot. Call `stop` afterwards, even if this raises."""
        ensure = snapshots.ensure_loaded if with_data else snapshots.ensure_empty
        with self._using_disk():
            snapshot = ensure(self._catalogue, self._storage, job)
            folder = self._life.enter_context(self._storage.server_folder())
            self._storage.restore(job.snapshot_name(empty=not with_data), job.build, folder)
            launcher = self._launcher = Launcher(
                self._catalogue, job.build, job.contender.isolation, folder, self._cpus()
            )
            options = certificate.provide(launcher) if settings.needs_certificate(job.contender) else []
            options += profile.SERVER_OPTIONS if job.profiling else []
            server = self._life.enter_context(running(launcher, job.config(), self._site, options))
        self._current = server, job
        endpoint = self._admit_client(server)
        observation = verification.observe(server)
        mismatches = verification.verify(job, observation)
        return Started(
            endpoint=endpoint,
            pid=server.pid,
            observation=observation,
            mismatches=mismatches,
            snapshot=snapshot,
            certificate=certificate.read(launcher),
        )

    def pulse(self, grace: float) -> None:
        """Raise if the server or a collector has died, or the disk is full. It is cheap enough for every second."""
        space.check(self._storage.root)
        if self._current:
            self._server.check_alive(grace)
        if self._recording and isinstance(self._recording[0], Recorder):
            self._recording[0].check()

    def scan(self) -> None:
        """Read every index into the buffer pool."""
        with self._server.talking():
            self._job.create_workload().dataset.scan(self.admin)

    def settle(self, bound: float) -> bool:
        """Drop old binary logs, and let purge and flushing catch up. True if they did so within the bound."""
        [(logging,)] = self._server.query("SELECT @@log_bin")
        if logging:
            backlog.rotate_binary_log(self._server)
        settled = backlog.settle(self._server, bound)
        if logging:
            backlog.purge_binary_logs(self._server)
        return settled

    def status(self) -> dict[str, str]:
        return self._server.show("STATUS")

    def counters(self) -> dict[str, float]:
        with self._server.talking():
            return status.sample(self._server.connection)

    def broken_invariants(self) -> list[str]:
        with self._server.talking(), self.admin.connect(timeout=_CHECK_SECONDS) as connection:
            return self._job.create_workload().check(connection)

    def start_recording(self) -> None:
        folder = Path(tempfile.mkdtemp(prefix="telemetry-", dir=self._server.launcher.folder))
        recorder = Recorder(
            self._catalogue,
            spawner_for(self._catalogue),
            folder,
            data_dir=folder,
            server_pid=self._server.pid,
            endpoint=self._server.admin,
        )
        self._recording = recorder, folder
        recorder.start()

    def start_profiling(self, seconds: int) -> None:
        """In place of `start_recording`, on a server whose job is `profiling`."""
        server = self._server
        folder = Path(tempfile.mkdtemp(prefix="profile-", dir=server.launcher.folder))
        profiler = profile.Profiler(spawner_for(self._catalogue), server.admin, server.pid, folder, seconds=seconds)
        self._recording = profiler, folder
        with server.talking():
            profiler.start()

    def watch_client(self, pid: int) -> None:
        """Only for a sysbench that runs on this host."""
        if self._recording and isinstance(self._recording[0], Recorder):
            self._recording[0].watch_client(pid)

    def stop_recording(self, abort: bool) -> Recording:
        if not self._recording:
            return Recording()
        recorder, folder = self._recording
        with self._server.talking():
            notes = [] if abort else recorder.stop()
        recorder.abort()
        self._recording = None
        return Recording(files=_texts(folder), notes=notes)

    def summarise(self) -> Recording:
        folder = Path(tempfile.mkdtemp(prefix="summary-", dir=self._server.launcher.folder))
        target = folder / "pt-mysql-summary.txt"
        notes = summary.write(self._catalogue, spawner_for(self._catalogue), self._server.admin, target)
        return Recording(files=_texts(folder), notes=notes)

    def error_log(self) -> str:
        launcher = self._launcher
        return launcher.log if launcher and (launcher.folder / "error.log").exists() else ""

    def stop(self) -> None:
        """Kill the server, if there is one, and remove its data."""
        with self._life:
            recording, self._recording, self._current, self._launcher = self._recording, None, None, None
            if recording:
                self._life.callback(recording[0].abort)

    def close(self) -> None:
        with self._held:
            self.stop()

    @property
    def _server(self) -> Server:
        assert self._current, "no server is running"
        return self._current[0]

    @property
    def _job(self) -> Job:
        assert self._current, "no server is running"
        return self._current[1]

    @property
    def admin(self) -> Endpoint:
        """Root's login over the socket, which is of use on this host alone."""
        return self._server.admin.model_copy(update={"database": DATABASE})

    def _cpus(self) -> list[int]:
        return host.cpus.choose(self._site.server_cpus, self._site.client_cpus)[0]

    def _admit_client(self, server: Server) -> Endpoint:
        site = self._site
        server.query("SET sql_log_bin = 0")
        server.query(f"CREATE DATABASE IF NOT EXISTS {DATABASE}")
        server.query("CREATE USER sbtest@%s IDENTIFIED BY %s", site.client_address, site.password)
        server.query(f"GRANT ALL ON {DATABASE}.* TO sbtest@%s", site.client_address)
        return Endpoint(host=site.address, port=server.port, user="sbtest", password=site.password, database=DATABASE)

    @contextmanager
    def _using_disk(self) -> Iterator[None]:
        space.check(self._storage.root)
        try:
            yield
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise space.full(self._storage.root) from None
            raise
