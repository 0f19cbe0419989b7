"""A server that already runs. All is done over SQL, in one database, with no global privilege."""

import itertools
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.load import sql
from innobench.load.workloads import tpcc
from innobench.model.cell import Backlog
from innobench.plan.connected import log_in
from innobench.plan.server_spec import ServerSpec
from innobench.privacy.options import harmless_values
from innobench.server import backlog, verification
from innobench.server.guest_tables import LOADERS, GuestTables
from innobench.server.protocols import Recording, Server, Started
from innobench.server.session import Session
from innobench.server.storage import Snapshot
from innobench.server.telemetry import Recorder, summary
from innobench.server.telemetry.profile import Profiler
from innobench.util.errors import InputError

_CHECK_SECONDS = 6 * 3600
# The session, the telemetry, and one that checks TLS or is still closing.
_OWN_CONNECTIONS = 3
_CHOSEN_BY_THE_CLIENT = {
    "collation_connection",
    *(f"character_set_{end}" for end in ("client", "connection", "results")),
}
_WITH_BEGIN = ("oltp_read_write", "oltp_read_only", "oltp_write_only", "orders", tpcc.NAME)
_LIMITS = "SELECT @@version, @@max_connections, @@session.max_user_connections, @@max_prepared_stmt_count"


class ConnectedServer(Server):
    """All that can be done with a login to the dataset's database. `cleanup` runs when it is closed."""

    def __init__(
        self,
        catalogue: Catalogue,
        spec: ServerSpec,
        session: Session,
        login: sql.Endpoint,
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
        return self._session.counters()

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


class ExistingServer(ConnectedServer):
    """A server that already runs. Closing it ends innobench's connections, and with them its lock."""

    def stop_recording(self, *, abort: bool = False) -> Recording:
        recording = super().stop_recording(abort=abort)
        facts = self._spec.contender.connected
        notes = [facts.sentence(self._spec.contender.label)] if facts else []
        return recording.model_copy(update={"notes": [*recording.notes, *notes]})

    def status(self) -> dict[str, str]:
        return harmless_values(super().status())

    def summary(self) -> Recording:
        """pt-mysql-summary reads far beyond one database."""
        return Recording()


class ExistingHost:
    """Starts nothing: it logs in, has the server to itself among innobench's campaigns, and puts the rows in place."""

    def __init__(self, catalogue: Catalogue, say: Callable[[str], None]) -> None:
        self._catalogue = catalogue
        self._say = say
        self._tables = GuestTables()

    def load(self, spec: ServerSpec) -> Snapshot:
        with closing(self.start(spec)) as server:
            return server.started.snapshot

    def start(self, spec: ServerSpec, *, empty: bool = False) -> ExistingServer:
        """With `empty`, nothing in the database is changed."""
        login, label = spec.login, spec.contender.label
        assert login
        session = Session(label, login, log_in(label, login))
        with ExitStack() as stack, session.talking():
            stack.callback(session.close)
            _require_fit(spec, session)
            if not empty:
                self._lock(session)
            rows = Snapshot() if empty else self._tables.provide(session, spec.create_workload().dataset)
            seen = verification.observe(session, login.database)
            tables = {"variables": _for_a_login(session, seen.variables), "status": seen.status}
            _require_commits(spec, tables["variables"])
            seen = seen.model_copy(update={name: harmless_values(table) for name, table in tables.items()})
            started = Started(endpoint=login, observation=seen, mismatches=[], snapshot=rows)
            return ExistingServer(self._catalogue, spec, session, login, started, stack.pop_all())

    def _lock(self, session: Session) -> None:
        """One lock for the whole server, since a load in another database would spoil a measurement too."""
        for turn in itertools.count():
            if session.query("SELECT GET_LOCK('innobench', 2)")[0][0]:
                return
            if not turn:
                self._say(f"waiting for {session.name}, which another innobench is using")


def _for_a_login(session: Session, variables: dict[str, str]) -> dict[str, str]:
    """init_connect may give each login other values than the global ones, such as another isolation level."""
    if not variables.get("init_connect"):
        return variables
    with session.admin.connect(plain=True) as connection:
        own = sql.show(connection, "VARIABLES", scope="SESSION")
    return variables | {name: own[name] for name in (own.keys() & variables.keys()) - _CHOSEN_BY_THE_CLIENT}


def _require_commits(spec: ServerSpec, variables: dict[str, str]) -> None:
    in_transactions = spec.workload.name in _WITH_BEGIN and spec.create_workload().options.get("skip_trx") != "on"
    if variables.get("autocommit") == "OFF" and not in_transactions:
        raise InputError(
            f"{spec.contender.label} begins each login with autocommit off",
            "This workload might then never commit, and the server would look faster than it is.",
            "Turn autocommit on there, in its options or its init_connect. Or use oltp_read_write.",
        )


def _require_fit(spec: ServerSpec, session: Session) -> None:
    label, facts, demand = spec.contender.label, spec.contender.connected, spec.demand
    [(version, *limits, statements)] = session.query(_LIMITS)
    if facts and version != facts.version:
        raise InputError(
            f"{label} was {facts.version} when the campaign began, and is now {version}",
            "Its cells would mix two versions. Begin a new campaign with another --out.",
        )
    connections, allowed = max(demand.threads, LOADERS) + _OWN_CONNECTIONS, min(filter(None, limits))
    lacks = [f"It needs {connections:,} connections, and the account may have {allowed:,}."]
    lacks = lacks if connections > allowed else []
    if (needed := demand.threads * demand.statements_per_thread) > statements and not spec.workload.script:
        lacks.append(f"It needs {needed:,} prepared statements, and max_prepared_stmt_count is {statements:,}.")
    if lacks:
        raise InputError(
            f"this campaign does not fit the limits of {label}",
            *lacks,
            "Use fewer --threads, and fewer threads under [warmup], or have the limit raised.",
        )
