"""Every statement of a log on both servers. A transaction runs in one piece, at the place where it ended."""

import itertools
import re
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from innobench.jobs.upgrade.check import session as sessions
from innobench.jobs.upgrade.check.ledger import Ledger
from innobench.jobs.upgrade.check.lockstep import Lockstep
from innobench.jobs.upgrade.check.outcome import Outcome
from innobench.jobs.upgrade.check.prepared import Prepared
from innobench.jobs.upgrade.check.record import Query
from innobench.jobs.upgrade.check.session import Session, Step
from innobench.jobs.upgrade.check.tallies import Tally
from innobench.jobs.upgrade.check.traits import Traits, user_variables
from innobench.jobs.upgrade.findings.model import Finding
from innobench.load.logs.units import ELSEWHERE, Logged, QueryLog, Unit, units
from innobench.sqltext.beyond import beyond_data
from innobench.sqltext.comparable import topic
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.schemas import is_system
from innobench.sqltext.subjects import without_definer
from innobench.sqltext.tables import objects

_REPORT_SECONDS = 0.2
_MOST_OPEN = 300
_MOST_SETTINGS = 50
_PREPARES = re.compile(r"(?:prepare|execute|(?:deallocate|drop) prepare) ")
_RELEASE = re.compile(rb"(?i)(?:\s+no)?\s+release\s*$")
_PING = re.compile(r"(?:select|do) (?:[^(]*|\w+\(\)(?: as \S+)?)$")


@dataclass
class _Connection:
    """`settings` are given again if its `session` had to make room for others."""

    session: Session | None = None
    settings: dict[str, Step] = field(default_factory=dict)
    prepared: Prepared = field(default_factory=Prepared)
    unprepared: dict[str, Finding] = field(default_factory=dict)


def _as_sent(logged: Logged) -> bytes:
    """Without an account that does not exist here, and without ending the connection."""
    text = logged.entry.text
    if logged.of.kind in ("commit", "rollback"):
        return _RELEASE.sub(b"", text)
    return without_definer(text) if logged.of.kind == "definition" else text


def _names_data(query: str) -> bool:
    return bool(objects(query, "table", "view", "procedure")) and topic(query) == "data"


def _is_data(traits: Traits, logged: Logged, *, skipped: bool, has_tables: bool) -> bool:
    """Whether it is evidence on the user's data, or would be if it could be compared.

    An expression alone is none, unless the log `has_tables` in no statement at all.
    """
    if traits.topic != "data" or traits.kind not in ("read", "write", "definition") or _PREPARES.match(traits.query):
        return traits.query.startswith("execute ")
    if skipped and logged.skipped != ELSEWHERE:
        return bool(traits.reach.tables) and not traits.query.startswith(("grant ", "revoke ", "flush "))
    if skipped and is_system(logged.entry.database):
        return False
    is_expression = not (has_tables or _PING.match(traits.query))
    return bool(traits.names_tables or traits.reach.programs) or is_expression


class LogCheck:
    """`reached` has the tables and stored programs of the statements that were compared."""

    def __init__(self, lockstep: Lockstep, ledger: Ledger, log: QueryLog, insert_ids: Mapping[int, int]) -> None:
        self._lockstep, self._ledger, self._log, self._insert_ids = lockstep, ledger, log, insert_ids
        self._last = log.summary.last_statements
        self._tallies = {known.id: Tally(known) for known in log.summary.classes.values()}
        self._connections: dict[int, _Connection] = {}
        self._open: OrderedDict[int, _Connection] = OrderedDict()
        self._reached: set[Traits] = set()
        self._has_tables = any(map(_names_data, log.summary.classes))
        self.done = 0

    @property
    def reached(self) -> set[str]:
        return {str(found) for traits in self._reached for found in (*traits.reach.tables, *traits.reach.programs)}

    def results(self, unlike_tables: set[str]) -> list[Query]:
        """`unlike_tables` hold other rows on the candidate after a load, so a replay would do other work there."""
        pair = self._lockstep.pair
        for tally in self._tallies.values() if unlike_tables else ():
            reach = self._lockstep.traits(tally.of.query.literal, pair.databases[0]).reach
            if tables := unlike_tables.intersection(map(str, reach.tables)):
                tally.untimed = tally.untimed or f"{{candidate}} holds other rows in {min(tables)}"
        return [tally.result(pair.current.label, pair.candidate.label) for tally in self._tallies.values()]

    def run(self, report: Callable[[int], None]) -> None:
        due = 0.0
        try:
            for unit in units(self._log.every_statement()):
                self._run_unit(unit)
                if (now := time.monotonic()) >= due:
                    due = now + _REPORT_SECONDS
                    report(self.done)
        finally:
            while self._open:
                self._close(next(iter(self._open)))

    def _close(self, number: int) -> None:
        connection = self._open.pop(number)
        if connection.session:
            connection.session.close()
        connection.session = None

    def _connect(self, number: int) -> tuple[_Connection, Session]:
        connection = self._connections.get(number) or self._connections.setdefault(number, _Connection())
        if not connection.session:
            if len(self._open) >= _MOST_OPEN:
                self._close(next(iter(self._open)))
            connection.session = Session(self._lockstep.pair)
            self._open[number] = connection
            for step in connection.settings.values():
                self._lockstep.run(connection.session, step)
            if connection.settings:
                connection.session.stay_open()
        self._open.move_to_end(number)
        return connection, connection.session

    def _run_unit(self, unit: Unit) -> None:
        lockstep, statements = self._lockstep, unit.statements
        connection, session = self._connect(unit.connection)
        for place, logged in enumerate(statements):
            if not place or statements[place - 1].changes_schema:
                coming = itertools.takewhile(lambda later: not later.changes_schema, statements[place:])
                writers = (later for later in coming if not later.skipped or _PREPARES.match(later.of.query.literal))
                lockstep.watch_for(lockstep.traits(later.of.query.literal, later.database) for later in writers)
            self._run_statement(connection, session, logged)
            self.done += 1
        lockstep.end_transaction(session, locks=unit.locks)
        if statements[-1].number >= self._last[unit.connection]:
            self._close(unit.connection)
            del self._connections[unit.connection]

    def _run_statement(self, connection: _Connection, session: Session, logged: Logged) -> None:
        lockstep, entry, tally = self._lockstep, logged.entry, self._tallies[logged.of.id]
        traits = lockstep.traits(logged.of.query.literal, logged.database)
        patience = max(sessions.LEAST_PATIENCE, sessions.PATIENCE_FACTOR * (entry.seconds or 0))
        insert_id = entry.insert_id or self._insert_ids.get(logged.number)
        subject = logged.of.query.masked
        step = Step(
            entry.text, logged.database, traits, subject, "statement", logged.number, entry.began, patience, insert_id
        )
        if not logged.skipped and not _PREPARES.match(traits.query):
            probes = traits.kind in ("read", "write") and traits.topic == "data" and not traits.follows
            step = step._replace(text=_as_sent(logged)) if traits.kind not in ("read", "write") else step
            outcome = lockstep.run(session, step, with_plans=probes and tally.wants_plans(entry.seconds))
            if traits.kind == "session" and "timeout" in traits.query:
                session.stay_open()
            if traits.kind == "session" and len(connection.settings) < _MOST_SETTINGS:
                connection.settings.pop(traits.query, None)
                connection.settings[traits.query] = step
        elif _PREPARES.match(traits.query) and logged.skipped != ELSEWHERE:
            outcome, traits = self._run_prepared(connection, session, step, logged.skipped)
        else:
            database = entry.database if is_system(entry.database) else logged.database
            outcome = lockstep.only_prepare(session, step._replace(database=database), logged.skipped)
        if traits.topic != "data" and traits.kind == "read" and not outcome.uncompared:
            outcome.uncompared = "it asks about the server"
        is_data = _is_data(traits, logged, skipped=outcome.skipped, has_tables=self._has_tables)
        tally.add(outcome, is_data=is_data)
        for finding in {(found.kind, found.cause): found for found in outcome.findings}.values():
            self._ledger.add(finding, logged.of.id)
        if not outcome.uncompared and traits.kind != "locking":
            self._reached.add(traits)

    def _run_prepared(self, connection: _Connection, session: Session, step: Step, why: str) -> tuple[Outcome, Traits]:
        """Returns the traits of what has run."""
        lockstep, verb = self._lockstep, step.traits.query.partition(" ")[0]
        session.use(step.database)
        name, inner = connection.prepared.read(session.wires.current, step.text)
        if verb in ("deallocate", "drop"):
            session.wires.run(step.text)
            return Outcome(), step.traits
        if not inner or (verb == "execute" and (beyond := beyond_data(fingerprint(inner)))):
            return lockstep.only_prepare(session, step, beyond if inner else why), step.traits
        traits = lockstep.traits(fingerprint(inner), step.database)
        subject = f"prepare {name} from {traits.shown}" if name else f"execute immediate {traits.shown}"
        if verb == "prepare":
            traits = replace(traits, kind="session", calls_a_writer=False, variables=(), follows=False)
        elif traits.query.startswith("call "):
            traits = replace(traits, variables=(*traits.variables, *user_variables(step.traits.query)))
        session.unprepared = connection.unprepared.get(name) if verb == "execute" else None
        outcome = lockstep.run(session, step._replace(traits=traits, subject=subject, inner=inner))
        session.unprepared = None
        if verb == "prepare":
            connection.unprepared.pop(name, None)
            connection.unprepared |= {name: outcome.obstacle} if outcome.obstacle else {}
        return outcome, traits
