"""One try at the upgrade: from the current engine's shutdown to the check of the upgraded server."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import pymysql

from innobench import settings
from innobench.jobs.upgrade.check import whole
from innobench.jobs.upgrade.check.pair import paired
from innobench.jobs.upgrade.check.record import Check
from innobench.jobs.upgrade.check.rehearsal import Move
from innobench.jobs.upgrade.check.schema import Schema, Table
from innobench.jobs.upgrade.check.wire import LostError, RefusedError, Wire
from innobench.jobs.upgrade.in_place import accounts, kept, stops
from innobench.load.datasets.accounts import Name
from innobench.load.datasets.dump import Dump
from innobench.model.engine import Build
from innobench.model.families import MARIADB
from innobench.server import verification
from innobench.server.in_place import move as moving
from innobench.server.in_place.move import Journal, Part
from innobench.server.launch import Launcher
from innobench.server.local_host import LocalServer
from innobench.server.process import ADMINISTRATOR, Address, Mysqld
from innobench.server.protocols import Started
from innobench.util.errors import RunFault

_EXISTS = "SELECT 1 FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
_JSON_PLUGIN = "type_mysql_json.so"
_LOST = (LostError, RefusedError, pymysql.MySQLError)


class UntestableError(Exception):
    """The build at hand lacks something that the vendor's has."""


@dataclass
class Attempt:
    """`parts` are the downtime, if the upgrade ended. `old_opens` is whether the old release still reads the files."""

    schema: Schema
    data_bytes: int
    limits: list[str]
    parts: list[Part] = field(default_factory=list)
    stop: stops.Stop | None = None
    check: Check | None = None
    old_opens: bool = False
    logs: dict[str, str] = field(default_factory=dict)


class _Upgraded(NamedTuple):
    started: Started


def _drop(server: LocalServer, objects: Sequence[stops.Held]) -> None:
    server.process.query("SET foreign_key_checks = 0")
    for held in objects:
        server.process.query(f"DROP {'table' if isinstance(held, Table) else held.kind} IF EXISTS {held.quoted}")


def _require_json_plugin(move: Move, schema: Schema) -> None:
    """MariaDB reads MySQL's JSON columns only through it. Its own JSON columns are of the type LONGTEXT."""
    build = move.candidate.build
    has_json = any(column.type == "json" for table in schema.tables for column in table.columns)
    if has_json and build.engine.traits.dialect == MARIADB and not (build.plugin_dir / _JSON_PLUGIN).exists():
        raise UntestableError(f"this build of {build.engine.id} has no {_JSON_PLUGIN}, which converts JSON columns")


class _Try:
    """`without` are the objects that have stopped earlier tries."""

    def __init__(self, move: Move, old: LocalServer, without: Sequence[stops.Held]) -> None:
        self._move, self._old, self._without = move, old, without
        self._journal = Journal()
        self._accounts: dict[Name, str] = {}
        self.attempt = self._prepare()

    def _prepare(self) -> Attempt:
        """The files lose the accounts of the check. They get those of a dump, while a server's files have theirs."""
        old, dataset = self._old, self._move.current.create_workload().dataset
        _drop(old, self._without)
        for user in (old.started.endpoint.user, ADMINISTRATOR):
            old.process.query("DROP USER %s@%s", user, Address().client)
        with closing(Wire(old.process.admin)) as root:
            root.rows("SET sql_mode = '', sql_log_bin = 0")
            limits = accounts.make(root, dataset) if type(dataset) is Dump else []
            self._accounts = accounts.held(root)
            return Attempt(Schema.read(root, self._move.log.databases), old.started.snapshot.dataset_bytes, limits)

    def _launcher(self, build: Build) -> Launcher:
        return replace(self._old.process.launcher, build=build, allocator=None)

    def _step(self, doing: str) -> None:
        self._journal.signs_of_life += 1
        self._move.step(doing)

    def _upgrade(self, between: Sequence[Build]) -> None:
        current, candidate, journal = self._move.current, self._move.candidate, self._journal
        for build in between:
            self._step(f"upgrading the files in place with {build.engine.id}")
            config = moving.config_between(current.contender, build.engine, current.pool_bytes)
            with moving.upgraded(self._launcher(build), config, journal) as server:
                moving.shut_down(server, journal)
        self._step(f"upgrading the files in place with {candidate.build.engine.id}")
        launcher = self._launcher(candidate.build)
        options = launcher.certificate_options() if settings.needs_certificate(candidate.contender) else []
        with moving.upgraded(
            launcher, candidate.config(), journal, [*options, "--sysdate-is-now"], Address()
        ) as server:
            self.attempt.parts = list(journal.parts)
            self.attempt.check = self._compare(server)
            moving.shut_down(server, journal)

    def _admit(self, server: Mysqld) -> _Upgraded:
        databases = self._move.log.databases
        endpoint = server.admit_client(Address(), databases)
        server.admit_administrator(Address(), endpoint.password)
        seen = verification.observe(server, *databases)
        return _Upgraded(self._old.started.changed(endpoint=endpoint, observation=seen))

    def _check(self, reference: LocalServer, server: Mysqld) -> Check:
        """The whole check again, unless the first was of an upgraded server too."""
        move = self._move
        self._step("CHECK TABLE, after the upgrade in place")
        with closing(Wire(reference.process.admin)) as current, closing(Wire(server.admin)) as upgraded:
            unusable = list(kept.drop_unusable(current, upgraded, self.attempt.schema))
        if move.check.upgraded:
            return Check(findings=unusable)
        task = whole.Task(
            move.log,
            move.insert_ids,
            partial(accounts.check, before=self._accounts),
            lambda _: None,
            lambda doing: self._step(f"{doing}, after the upgrade in place"),
            dict(move.fatal),
            kept.in_place(unusable),
        )
        contenders = move.current.contender, move.candidate.contender
        with paired(contenders, (reference, self._admit(server)), move.log.databases) as pair:
            return whole.check(pair, task)

    def _compare(self, server: Mysqld) -> Check:
        """With the current engine, on a fresh copy. If the upgraded server has died, that is raised as its fault."""
        move = self._move
        try:
            reference = move.context.host.start(move.current)
        except RunFault as fault:
            return Check(stopped=fault.cause)
        assert isinstance(reference, LocalServer)
        with closing(reference):
            try:
                _drop(reference, self._without)
                return self._check(reference, server)
            except whole.StoppedError as stop:
                lost = (move.current, move.candidate)[stop.side].contender.label
                check = stop.so_far.changed(stopped=f"{lost} was lost{stop.subject and ' at '}{stop.subject}")
            except _LOST:
                check = Check(stopped="the servers could not be compared")
        self.attempt.check = check
        server.check_alive(grace=5)
        return check

    def _old_release_opens(self) -> bool:
        """It comes last, since it may harm the files."""
        current, journal = self._move.current, Journal()
        self._step(f"starting {current.contender.label} on the upgraded files")
        try:
            with moving.opened(self._launcher(current.build), current.config(), journal) as server:
                for table in self.attempt.schema.tables:
                    if server.query(_EXISTS, table.database, table.name):
                        server.query(f"SELECT 1 FROM {table.quoted} LIMIT 1")
        except RunFault:
            return False
        finally:
            self.attempt.logs["back"] = "".join(journal.logs.values())
        return True

    def run(self, between: Sequence[Build]) -> None:
        attempt, journal = self.attempt, self._journal
        _require_json_plugin(self._move, attempt.schema)
        moving.shut_down(self._old.process, journal)
        try:
            self._upgrade(between)
        except RunFault as fault:
            builds = (*between, self._move.candidate.build)
            engine = next(build.engine for build in builds if build.engine.id == fault.engine)
            # Once it has served queries, a name in its log no longer shows what the upgrade cannot take.
            attempt.stop = stops.explained(fault, engine, Schema([], []) if attempt.parts else attempt.schema)
        attempt.logs |= journal.logs
        if attempt.parts or not self._without:
            attempt.old_opens = self._old_release_opens()


def attempt(move: Move, between: Sequence[Build], without: Sequence[stops.Held]) -> Attempt:
    with closing(move.context.host.start(move.current)) as old:
        assert isinstance(old, LocalServer)
        try:
            made = _Try(move, old, without)
        except _LOST:
            old.check(grace=1)
            raise RunFault(f"{move.current.contender.label} could not be made ready for an upgrade") from None
        made.run(between)
        return made.attempt
