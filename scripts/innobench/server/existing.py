"""A server that already runs. It is only read from, over SQL."""

import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pymysql

from innobench.catalogue import Catalogue
from innobench.errors import HostError
from innobench.plan.server_spec import ServerSpec
from innobench.results.model import Backlog, Host
from innobench.server import backlog, verification
from innobench.server.isolation.backend import Obstacle
from innobench.server.isolation.choice import Isolations
from innobench.server.protocols import Recording, Server, ServerHost, Started, Survey
from innobench.server.session import Session
from innobench.server.storage import Snapshot
from innobench.sql import Endpoint
from innobench.telemetry import Recorder, status, summary
from innobench.telemetry.profile import Profiler

_CHECK_SECONDS = 6 * 3600


class ConnectedServer(Server):
    """All that can be done with a login to the dataset's database. `cleanup` runs when it is closed."""

    def __init__(
        self,
        catalogue: Catalogue,
        spec: ServerSpec,
        session: Session,
        login: Endpoint,
        started: Started,
        cleanup: ExitStack,
    ) -> None:
        self.started = started
        self.login = login
        self._catalogue = catalogue
        self._spec = spec
        self._session = session
        self._cleanup = cleanup
        self._recording: tuple[Recorder | Profiler, Path] | None = None

    @property
    def _telemetry(self) -> Recorder | None:
        return self._recording[0] if self._recording and isinstance(self._recording[0], Recorder) else None

    def check(self, *, grace: float = 0) -> None:
        self._session.check_alive(grace)
        if recorder := self._telemetry:
            recorder.check()

    def scan(self) -> None:
        with self._session.talking():
            self._spec.create_workload().dataset.scan(self.login)

    def purge_binary_logs(self) -> list[str]:
        """They are its owner's."""
        return []

    def settle(self, bound: float) -> bool | None:
        return backlog.settle(self._session, bound)

    def backlog(self) -> Backlog:
        return backlog.read(self._session)

    def clock(self) -> float:
        return time.time()

    def status(self) -> dict[str, str]:
        return self._session.show("STATUS")

    def counters(self) -> dict[str, float]:
        with self._session.talking():
            return status.sample(self._session.connection)

    def broken_invariants(self) -> list[str]:
        with self._session.talking(), self.login.connect(timeout=_CHECK_SECONDS) as connection:
            return self._spec.create_workload().check(connection)

    def pause(self) -> None:
        self._session.stop_process()
        if recorder := self._telemetry:
            recorder.pause()

    def resume(self) -> None:
        if recorder := self._telemetry:
            recorder.resume()
        self._session.continue_process()

    def start_recording(self, seconds: int, *, in_turns: bool = False) -> None:
        folder = self._new_folder()
        self._recording = self._recorder(folder, seconds, in_turns=in_turns), folder
        with self._session.talking():
            self._recording[0].start()

    def watch_client(self, pid: int) -> None:
        if recorder := self._telemetry:
            recorder.watch_client(pid)

    def stop_recording(self, *, abort: bool = False) -> Recording:
        if not self._recording:
            return Recording()
        recorder, folder = self._recording
        with self._session.talking():
            notes = [] if abort else recorder.stop()
        recorder.abort()
        self._recording = None
        return _recording(folder, notes)

    def summary(self) -> Recording:
        folder = self._new_folder()
        return _recording(folder, summary.write(self._catalogue, self._session.admin, folder / "pt-mysql-summary.txt"))

    def error_log(self) -> str:
        return ""

    def close(self) -> None:
        with self._cleanup:
            recording, self._recording = self._recording, None
            if recording:
                recording[0].abort()

    def _new_folder(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="innobench-")))

    def _recorder(self, folder: Path, seconds: int, *, in_turns: bool) -> Recorder | Profiler:
        return Recorder(self._catalogue, folder, seconds=seconds, endpoint=self._session.admin, on_host=False)


def _recording(folder: Path, notes: list[str]) -> Recording:
    files = {path.name: path.read_text(encoding="utf-8", errors="replace") for path in sorted(folder.iterdir())}
    return Recording(files=files, notes=notes)


class ExistingHost(ServerHost):
    """The host behind a login. Its server is taken as it is, with the rows that it holds."""

    shared_with_client = False

    def __init__(self, catalogue: Catalogue, login: Endpoint) -> None:
        refusal = Obstacle(cause="cannot hold a server that already runs")
        self.isolations = Isolations(lambda name: None if name == "none" else refusal)
        self._catalogue = catalogue
        self._login = login

    def survey(self, *, probe: bool) -> Survey:
        return Survey(host=Host(name=self._login.host))

    def claim(self, holder: str) -> None:
        """Nothing keeps other work away from it."""

    def load(self, spec: ServerSpec) -> Snapshot:
        with closing(self.start(spec)) as server:
            return server.started.snapshot

    def check_snapshot(self, spec: ServerSpec) -> None:
        """It has none."""

    def start(self, spec: ServerSpec, *, empty: bool = False) -> ConnectedServer:
        login = self._login
        try:
            session = Session(spec.contender.label, login, login.connect())
        except pymysql.MySQLError as error:
            raise HostError(
                f"cannot log in to {spec.contender.label}: {error}", "Check its address and account."
            ) from None
        with ExitStack() as stack, session.talking():
            stack.callback(session.close)
            seen = verification.observe(session, login.database)
            rows = Snapshot(fingerprint="" if empty else spec.create_workload().dataset.fingerprint(login))
            started = Started(
                endpoint=login, observation=seen, mismatches=verification.verify(spec, seen), snapshot=rows
            )
            return ConnectedServer(self._catalogue, spec, session, login, started, stack.pop_all())
