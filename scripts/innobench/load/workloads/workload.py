"""What every kind of workload comes down to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pymysql

from innobench.load.datasets.base import Dataset
from innobench.load.datasets.sessions import refusal_of
from innobench.load.logs.units import QueryLog
from innobench.load.sql import Connection, Endpoint
from innobench.privacy.messages import server_message, shown_fingerprint
from innobench.privacy.statements import words_of
from innobench.util.errors import RunFault
from innobench.util.text import count

LUA = Path(__file__).parent / "lua"


class Unmeasurable(RunFault):
    """A server will not run a workload, and another attempt would not change that. `status` is for its cell."""

    def __init__(self, status: Literal["skipped", "failed"], cause: str) -> None:
        super().__init__(cause)
        self.status = status


@dataclass(frozen=True)
class Workload:
    """`script` is a file, or the name of one that sysbench bundles. `invariants` maps a rule to its offenders' query.

    `check_seconds` is a rough time for those queries. Those `after_crash` are checked only then. A workload `drains`
    if it uses up or outgrows its data, so that each thread level needs a fresh copy. One that replays a `log` can run
    only once `replay.with_file` has given it what to replay. A `private` one is a script on a user's data, which it
    may quote in anything that it prints. An option that names a file must be a Path, since sysbench may run elsewhere.
    """

    name: str
    script: Path | str
    options: Mapping[str, str | Path]
    distribution: str
    dataset: Dataset
    writes: bool
    drains: bool = False
    statements_per_thread: int = 0
    modules: Mapping[str, Path] = field(default_factory=dict)
    data_files: Mapping[str, Path] = field(default_factory=dict)
    invariants: Mapping[str, str] = field(default_factory=dict)
    after_crash: Mapping[str, str] = field(default_factory=dict)
    check_seconds: float = 0
    read_warmup: "Workload | None" = None
    write_warmup: "Workload | None" = None
    log: QueryLog | None = None
    notes: Sequence[str] = ()
    private: bool = False

    @property
    def is_steady(self) -> bool:
        """A log's mix of queries changes as it goes, so a steady stretch of it says nothing of the rest."""
        return not self.log

    @property
    def shares_start(self) -> bool:
        """Whether it runs on one start with the others that do, since it leaves the data as it finds it."""
        return False

    @property
    def may_spoil_shared_data(self) -> bool:
        """Whether that has to be checked after each of its cells."""
        return False

    @property
    def least_transactions(self) -> int:
        """For each thread. Each finishes the one that it is in, so even a stalled server makes one."""
        return 2

    def set_up(self, endpoint: Endpoint, seed: int, undo: list[str]) -> dict[str, str]:
        """Before each cell. Returns files for the cell, or raises Unmeasurable. `undo` gains what clears up."""
        return {}

    def source(self) -> str:
        """Where its statements get their values, in a few words."""
        if not self.log:
            return f"{self.distribution} keys"
        if not self.log.paths:
            return "no log"
        statements = sum(query.calls for query in self.log.summary.classes.values())
        return f"a log of {count(statements, 'statement')} from {count(self.log.summary.connections, 'connection')}"

    def notes_at(self, threads: int) -> list[str]:
        return [*self.notes, *(self.log.notes(threads) if self.log else ())]

    def connections(self, threads: int) -> int:
        return threads + (self.log.summary.most_open if self.log else 0)

    def warmup(self, write: bool) -> "Workload | None":
        """What to run in the read or the write phase of the warm-up, or None to leave that phase out."""
        if not write:
            return self.read_warmup or (None if self.writes else self)
        if not self.writes:
            return None
        return self.write_warmup or (None if self.drains else self)

    def check(self, connection: Connection) -> list[str]:
        """One sentence for each invariant that the stored data breaks."""
        broken = []
        for rule, statement in self.invariants.items():
            with connection.cursor(pymysql.cursors.SSCursor) as cursor:
                try:
                    cursor.execute(statement)
                except pymysql.MySQLError as error:
                    said = server_message(*refusal_of(error), words_of(shown_fingerprint(statement)))
                    broken.append(f"{rule}: it could not be checked ({said if self.private else said.literal})")
                    continue
                if first := cursor.fetchone():
                    columns = [column[0] for column in cursor.description]
                    example = ", ".join(f"{name}={value}" for name, value in zip(columns, first, strict=True))
                    rows = count(1 + sum(1 for _ in cursor), "row")
                    broken.append(f"{rule}: broken by {rows}, such as {example[:200]}")
        return broken
