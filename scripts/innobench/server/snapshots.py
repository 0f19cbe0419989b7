"""Loading a dataset once, and keeping the result."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pymysql

from innobench import settings
from innobench.catalogue import Catalogue
from innobench.load import sql
from innobench.load.datasets.base import Dataset
from innobench.plan.server_spec import ServerSpec
from innobench.server import space
from innobench.server.error_log import ending, server_fault
from innobench.server.launch import Launcher
from innobench.server.process import PATIENCE, Mysqld, running
from innobench.server.storage import Snapshot, Storage, hand_over, sizes_under
from innobench.util.errors import HostError, RunFault
from innobench.util.units import GIB, MIB

_LEAST_POOL, _MOST_POOL = 128 * MIB, 2 * GIB


def load_pool_bytes(data_bytes: int) -> int:
    return min(max(data_bytes * 5 // 4, _LEAST_POOL), _MOST_POOL)


def _load_config(spec: ServerSpec, *, idle: bool = False) -> str:
    """An `idle` server loads nothing, so it gets the least buffer pool and redo log."""
    data = 0 if idle else spec.create_workload().dataset.estimated_bytes
    pool = settings.pool_size(load_pool_bytes(data), [spec.contender])
    redo = None if idle else settings.load_redo_bytes(spec.contender, data)
    return settings.render_load(spec.contender, pool, redo_bytes=redo)


def _sql(part: str, share_dir: Path) -> bytes:
    if not part.endswith(".sql"):
        return part.encode()
    if not (found := sorted(share_dir.glob(part))):
        raise HostError(f"{share_dir} has no {part}", "Add a complete installation of this engine.")
    return found[0].read_bytes()


def _initialise(launcher: Launcher, config: str, *, time_zones: bool) -> None:
    """Make an empty data directory, in which root can log in over the socket and nobody in any other way."""
    (launcher.folder / "data").mkdir(mode=0o700)
    hand_over(launcher.folder / "data")
    engine = launcher.build.engine
    way = next(way for way in engine.traits.dialect.bootstraps if engine.release >= way.since)
    script = launcher.folder / "bootstrap.sql"
    parts = [_sql(part, launcher.build.share_dir) for part in way.sql]
    script.write_bytes(b"\n".join([*parts, launcher.catalogue.time_zones.read_bytes()] if time_zones else parts))
    hand_over(script)
    # A server that has its own system tables built in does not read its input.
    init_file = [f"--init-file={launcher.inside / script.name}"] if time_zones and not way.sql else []
    with script.open("rb") as stdin:
        process = launcher.spawn(config, [way.option, *init_file], stdin)
    try:
        outcome = ending(code, launcher.log) if (code := process.wait(PATIENCE)) else ""
    except subprocess.TimeoutExpired:
        outcome = f"took more than {PATIENCE} s"
    finally:
        launcher.end(process)
    if outcome:
        space.check(launcher.folder, launcher.log)
        raise server_fault(f"{engine.id} could not make its data directory: it {outcome}", launcher.log)


def _drop_fixed_redo(folder: Path, spec: ServerSpec) -> None:
    """After a clean shutdown it holds nothing."""
    if not settings.resizes_redo(spec.contender):
        for file in folder.glob("data/ib_logfile*"):
            file.unlink()


def _shrink_redo(launcher: Launcher, spec: ServerSpec) -> None:
    """MariaDB does not start without its redo file, so the server itself has to make it small."""
    _drop_fixed_redo(launcher.folder, spec)
    if (launcher.folder / "data/ib_logfile0").exists():
        with running(launcher, _load_config(spec, idle=True), None) as server:
            server.shut_down()


def ensure_empty(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Snapshot:
    name = spec.snapshot_name(empty=True)
    if snapshot := storage.find(name, spec.build):
        return snapshot
    with storage.server_folder() as folder:
        launcher = Launcher(catalogue, spec.build, spec.contender.isolation, folder)
        _initialise(launcher, _load_config(spec, idle=True), time_zones=spec.has_time_zones)
        _drop_fixed_redo(folder, spec)
        return storage.keep(name, spec.build, folder, Snapshot())


def _switch_redo(server: Mysqld, verb: str) -> None:
    """Only MySQL 8.0.21 and later can. A load that dies without redo is thrown away like any other."""
    with suppress(pymysql.ProgrammingError):
        sql.query(server.connection, f"ALTER INSTANCE {verb} INNODB REDO_LOG")


def _load(server: Mysqld, dataset: Dataset) -> Snapshot:
    owner = server.admin.changed(database=dataset.databases[0])
    server.query(f"CREATE DATABASE {sql.quote_name(dataset.databases[0])}")
    with server.talking():
        _switch_redo(server, "DISABLE")
        began = time.monotonic()
        try:
            found = dataset.load_with_findings(owner, len(os.sched_getaffinity(0)))
        except RunFault:
            server.check_alive(grace=1)
            raise
        loaded = Snapshot(**dict(found), load_seconds=time.monotonic() - began)
        _switch_redo(server, "ENABLE")
    return loaded


@contextmanager
def _empty_folder(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Iterator[Launcher]:
    ensure_empty(catalogue, storage, spec)
    with storage.server_folder() as folder:
        storage.restore(spec.snapshot_name(empty=True), spec.build, folder)
        yield Launcher(catalogue, spec.build, spec.contender.isolation, folder)


@contextmanager
def scratch_server(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Iterator[Mysqld]:
    """One that is set up for loading, and of which nothing is kept."""
    with _empty_folder(catalogue, storage, spec) as launcher, running(launcher, _load_config(spec), None) as server:
        yield server


def restore_counters(server: Mysqld, snapshot: Snapshot) -> None:
    """MySQL before 8.0 starts each AUTO_INCREMENT again after the highest value, and not where the dump had it."""
    for database, table, value in snapshot.counters:
        name = f"{sql.quote_name(database)}.{sql.quote_name(table)}"
        with server.talking(), suppress(pymysql.DataError, pymysql.OperationalError):
            sql.query(server.connection, "SET sql_mode = ''")
            sql.query(server.connection, f"ALTER TABLE {name} AUTO_INCREMENT = {value}")


def _shared_bytes(folder: Path) -> int:
    """Of the tablespace that holds the tables which have no file of their own."""
    return sum(file.stat().st_size for file in folder.glob("data/ibdata*"))


@contextmanager
def loaded_folder(
    catalogue: Catalogue, storage: Storage, spec: ServerSpec, dataset: Dataset
) -> Iterator[tuple[Path, Snapshot]]:
    """A server's folder that holds the dataset, and is ready to be kept."""
    with _empty_folder(catalogue, storage, spec) as launcher:
        folder = launcher.folder
        system, shared = set((folder / "data").iterdir()), _shared_bytes(folder)
        with running(launcher, _load_config(spec), None) as server:
            loaded = _load(server, dataset)
            server.shut_down()
        _shrink_redo(launcher, spec)
        # The server encodes a database's name to make its folder's, which thus never begins with # or a dot.
        databases = set((folder / "data").glob("[!#.]*/")) - system
        size = sum(size for database in databases for size in sizes_under(database).values())
        if not any(any(database.glob("*.ibd")) for database in databases):
            size += _shared_bytes(folder) - shared
        yield folder, loaded.changed(dataset_bytes=size)


def ensure_loaded(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Snapshot:
    name = spec.snapshot_name()
    if snapshot := storage.find(name, spec.build):
        return snapshot
    with loaded_folder(catalogue, storage, spec, spec.create_workload().dataset) as (folder, loaded):
        return storage.keep(name, spec.build, folder, loaded)
