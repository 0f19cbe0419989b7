"""What stands in for a snapshot on a server that already runs: loading again whenever the tables have changed."""

import json
import re

import pymysql

from innobench.load.datasets import guest
from innobench.load.datasets.seeded import Seeded
from innobench.load.sql import describe
from innobench.load.workloads import Dataset
from innobench.server.session import Session
from innobench.server.storage import Snapshot
from innobench.util.errors import InputError, RunFault

LOADERS = 4
# No privilege, or a server that is read-only. Another attempt would not change that.
_DENIED = re.compile(r"Error (1044|1142|1143|1290|1792|1836):")


class GuestTables:
    """It trusts only what it has loaded itself, and has found unchanged since."""

    def __init__(self) -> None:
        self._loaded: dict[tuple[str, str], tuple[list[str], str]] = {}

    def provide(self, session: Session, dataset: Dataset) -> Snapshot:
        """Call it with the server's lock held."""
        assert isinstance(dataset, Seeded), "the plan refuses any other"
        key, tables = (session.name, json.dumps(dataset.key)), guest.own_tables(session.connection, session.name)
        definitions, fingerprint = self._loaded.get(key, (None, ""))
        same_tables = definitions == guest.definitions(session.connection, tables)
        if not same_tables or dataset.fingerprint(session.admin) != fingerprint:
            fingerprint = _replace(session, tables, dataset)
            tables = guest.own_tables(session.connection, session.name)
            self._loaded[key] = guest.definitions(session.connection, tables), fingerprint
        return Snapshot(fingerprint=fingerprint, dataset_bytes=dataset.estimated_bytes)


def _replace(session: Session, tables: list[str], dataset: Dataset) -> str:
    try:
        try:
            with session.admin.connect(timeout=None) as connection:
                guest.drop(connection, tables)
        except pymysql.MySQLError as error:
            raise RunFault("the server failed while dropping the earlier tables", describe(error)) from None
        return dataset.load(session.admin, LOADERS)
    except RunFault as fault:
        if not _DENIED.search(str(fault)):
            raise
        raise InputError(
            f"{session.name} does not let innobench load its tables",
            *fault.details,
            f"The server must take writes, and the account needs all privileges on {session.admin.database}.",
        ) from None
