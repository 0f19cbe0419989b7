"""A server that already runs. All is done over SQL, in one database, with no global privilege."""

import itertools
from collections.abc import Callable
from contextlib import ExitStack, closing

from innobench.catalogue import Catalogue
from innobench.load import sql
from innobench.load.workloads import tpcc
from innobench.plan.server_spec import ServerSpec
from innobench.privacy.options import harmless_values
from innobench.server import verification
from innobench.server.protocols import Recording, Server, ServerHost, Started, Survey
from innobench.server.running.login import log_in
from innobench.server.running.tables import LOADERS, GuestTables
from innobench.server.session import Session
from innobench.server.sql_server import SqlServer
from innobench.server.storage import Snapshot
from innobench.util.errors import InputError
from innobench.util.units import switch

# The session, the telemetry, and one that checks TLS or is still closing.
_OWN_CONNECTIONS = 3
_CHOSEN_BY_THE_CLIENT = {
    "collation_connection",
    *(f"character_set_{end}" for end in ("client", "connection", "results")),
}
_WITH_BEGIN = ("oltp_read_write", "oltp_read_only", "oltp_write_only", "orders", tpcc.NAME)
_LIMITS = "SELECT @@version, @@max_connections, @@session.max_user_connections, @@max_prepared_stmt_count"


class _Server(SqlServer):
    """Closing it ends innobench's connections, and with them its lock."""

    def stop_recording(self, *, abort: bool = False) -> Recording:
        recording = super().stop_recording(abort=abort)
        return recording.changed(notes=[*recording.notes, self._spec.contender.caution])

    def status(self) -> dict[str, str]:
        return harmless_values(super().status())

    def summary(self) -> Recording:
        """pt-mysql-summary reads far beyond one database."""
        return Recording()


class RunningHost(ServerHost):
    """Adds the servers that already run to a host that starts the others.

    For those it starts nothing: it logs in, keeps other campaigns off the server, and puts the rows in place.
    """

    def __init__(self, host: ServerHost, catalogue: Catalogue, say: Callable[[str], None]) -> None:
        self.isolations = host.isolations
        self.shared_with_client = host.shared_with_client
        self._host = host
        self._catalogue = catalogue
        self._say = say
        self._tables = GuestTables()

    def survey(self, *, probe: bool) -> Survey:
        return self._host.survey(probe=probe)

    def claim(self, holder: str) -> None:
        self._host.claim(holder)

    def check_snapshot(self, spec: ServerSpec) -> None:
        if not spec.login:
            self._host.check_snapshot(spec)

    def load(self, spec: ServerSpec) -> Snapshot:
        if not spec.login:
            return self._host.load(spec)
        with closing(self.start(spec)) as server:
            return server.started.snapshot

    def start(self, spec: ServerSpec, *, empty: bool = False) -> Server:
        """With `empty`, nothing in the database is changed."""
        login, label = spec.login, spec.contender.label
        if not login:
            return self._host.start(spec, empty=empty)
        session = Session(label, login, log_in(label, login))
        with ExitStack() as stack, session.talking():
            stack.callback(session.close)
            _require_fit(spec, session)
            if not empty:
                self._lock(session)
            rows = Snapshot() if empty else self._tables.provide(session, spec.create_workload().dataset)
            seen = verification.observe(session, login.database)
            variables = _for_a_login(session, seen.variables)
            _require_commits(spec, variables)
            seen = seen.changed(variables=harmless_values(variables), status=harmless_values(seen.status))
            started = Started(endpoint=login, observation=seen, mismatches=[], snapshot=rows)
            return _Server(self._catalogue, spec, session, login, started, stack.pop_all())

    def _lock(self, session: Session) -> None:
        """One lock for the whole server, since a load in another database would spoil a measurement too."""
        for waits in itertools.count():
            if session.query("SELECT GET_LOCK('innobench', 2)")[0][0]:
                return
            if not waits:
                self._say(f"waiting for {session.name}, which another innobench is using")


def _for_a_login(session: Session, variables: dict[str, str]) -> dict[str, str]:
    """init_connect may give each login other values than the global ones, such as another isolation level."""
    if not variables.get("init_connect"):
        return variables
    with session.admin.connect(plain=True) as connection:
        session_values = sql.show(connection, "VARIABLES", scope="SESSION")
    return variables | {
        name: session_values[name] for name in (session_values.keys() & variables.keys()) - _CHOSEN_BY_THE_CLIENT
    }


def _require_commits(spec: ServerSpec, variables: dict[str, str]) -> None:
    in_transactions = all(
        workload.name in _WITH_BEGIN and not switch(spec.create_workload(workload).options.get("skip_trx"))
        for workload in (spec.workload, *spec.other_workloads)
    )
    if switch(variables.get("autocommit")) is False and not in_transactions:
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
