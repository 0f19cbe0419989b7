"""Loading a dataset once, and keeping the result."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pymysql

from innobench import settings
from innobench.catalogue import Catalogue
from innobench.load import sql
from innobench.plan.server_spec import ServerSpec
from innobench.server import bootstrap
from innobench.server.launch import Launcher
from innobench.server.process import Mysqld, running
from innobench.server.storage import Snapshot, Storage, sizes_under
from innobench.util.errors import RunFault
from innobench.util.units import GIB, MIB

_LOAD_POOL = 128 * MIB, 2 * GIB


def _load_config(spec: ServerSpec, pool: int, *, least_redo: bool = False) -> str:
    return settings.render_load(spec.contender, settings.pool_size(pool, [spec.contender]), least_redo=least_redo)


def _drop_fixed_redo(folder: Path, spec: ServerSpec) -> None:
    """After a clean shutdown it holds nothing."""
    if not settings.resizes_redo(spec.contender):
        for file in folder.glob("data/ib_logfile*"):
            file.unlink()


def _shrink_redo(launcher: Launcher, spec: ServerSpec) -> None:
    """MariaDB does not start without its redo file, so the server itself has to make it small."""
    _drop_fixed_redo(launcher.folder, spec)
    if (launcher.folder / "data/ib_logfile0").exists():
        with running(launcher, _load_config(spec, _LOAD_POOL[0], least_redo=True), None) as server:
            server.shut_down()


def ensure_empty(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Snapshot:
    name = spec.snapshot_name(empty=True)
    if snapshot := storage.find(name, spec.build):
        return snapshot
    with storage.server_folder() as folder:
        launcher = Launcher(catalogue, spec.build, spec.contender.isolation, folder)
        bootstrap.initialise(launcher, _load_config(spec, _LOAD_POOL[0], least_redo=True))
        _drop_fixed_redo(folder, spec)
        return storage.keep(name, spec.build, folder, Snapshot())


def _switch_redo(server: Mysqld, verb: str) -> None:
    """Only MySQL 8.0.21 and later can. A load that dies without redo is thrown away like any other."""
    with suppress(pymysql.ProgrammingError):
        sql.query(server.connection, f"ALTER INSTANCE {verb} INNODB REDO_LOG")


def _load(server: Mysqld, spec: ServerSpec) -> Snapshot:
    dataset = spec.create_workload().dataset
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


def _load_pool(spec: ServerSpec) -> int:
    return min(max(spec.create_workload().dataset.estimated_bytes * 5 // 4, _LOAD_POOL[0]), _LOAD_POOL[1])


@contextmanager
def _empty_folder(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Iterator[Launcher]:
    ensure_empty(catalogue, storage, spec)
    with storage.server_folder() as folder:
        storage.restore(spec.snapshot_name(empty=True), spec.build, folder)
        yield Launcher(catalogue, spec.build, spec.contender.isolation, folder)


@contextmanager
def scratch_server(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Iterator[Mysqld]:
    """One that is set up for loading, and of which nothing is kept."""
    with (
        _empty_folder(catalogue, storage, spec) as launcher,
        running(launcher, _load_config(spec, _load_pool(spec)), None) as server,
    ):
        yield server


def _shared_bytes(folder: Path) -> int:
    """Of the tablespace that holds the tables which have no file of their own."""
    return sum(file.stat().st_size for file in folder.glob("data/ibdata*"))


def ensure_loaded(catalogue: Catalogue, storage: Storage, spec: ServerSpec) -> Snapshot:
    name = spec.snapshot_name()
    if snapshot := storage.find(name, spec.build):
        return snapshot
    with _empty_folder(catalogue, storage, spec) as launcher:
        folder = launcher.folder
        system, shared = set((folder / "data").iterdir()), _shared_bytes(folder)
        with running(launcher, _load_config(spec, _load_pool(spec)), None) as server:
            loaded = _load(server, spec)
            server.shut_down()
        _shrink_redo(launcher, spec)
        # The server encodes a database's name to make its folder's, which thus never begins with # or a dot.
        databases = set((folder / "data").glob("[!#.]*/")) - system
        size = sum(size for database in databases for size in sizes_under(database).values())
        if not any(any(database.glob("*.ibd")) for database in databases):
            size += _shared_bytes(folder) - shared
        return storage.keep(name, spec.build, folder, loaded.changed(dataset_bytes=size))
