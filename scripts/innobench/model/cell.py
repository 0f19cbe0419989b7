"""What is measured: points, cells, and the server starts that they ran on."""

from itertools import product
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from innobench.model.contender import Id
from innobench.model.vm import VmReport
from innobench.privacy.accounts import without_accounts, without_address
from innobench.privacy.failures import masked_failure
from innobench.util.record import Record


def scenario_name(writes: bool, network: bool) -> str:
    return f"{'rw' if writes else 'ro'}-{'network' if network else 'local'}"


_SCENARIOS = {scenario_name(w, n): {"writes": w, "network": n} for w, n in product((True, False), repeat=2)}


class Scenario(Record):
    """Whether the workload writes, and whether the server is on another host. Files have `scenario` for both."""

    scenario: str = ""
    writes: SkipJsonSchema[bool] = Field(exclude=True)
    network: SkipJsonSchema[bool] = Field(exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if "scenario" not in data and {"writes", "network"} <= data.keys():
            return data | {"scenario": scenario_name(data["writes"], data["network"])}
        if (word := str(data.get("scenario"))) not in _SCENARIOS:
            raise ValueError(f"scenario must be one of {', '.join(_SCENARIOS)}")
        return data | _SCENARIOS[word]


class Point(Scenario):
    """What is measured, apart from who is measured and how often. `rate` is the offered load, if it is fixed."""

    workload: str
    buffer_pool_bytes: int
    threads: int
    rate: int | None = None


class CellKey(Point):
    """One planned measurement. `contender` is a contender's id, and `repeat` counts from 1.

    An `interleaved` cell takes turns with the cells of the other contenders at its point and repeat.
    """

    id: Id
    contender: Id
    tier: str
    repeat: int
    interleaved: bool = False

    @property
    def point(self) -> Point:
        return Point(**self.model_dump(include=set(Point.model_fields)))

    def repeat_among(self, groups: int) -> int:
        """Which repeat of its own group it is, if so many groups share the numbers."""
        return (self.repeat - 1) // groups + 1

    @property
    def block(self) -> tuple[str, str, int, int]:
        return self.scenario, self.workload, self.buffer_pool_bytes, self.repeat


class Backlog(Record):
    """The server's state when a measurement began. `redo_written` is the share of the redo log that has held data."""

    history_length: int | None = None
    dirty_pages: int | None = None
    checkpoint_age_bytes: int | None = None
    redo_written: float | None = None


class Cell(CellKey):
    """A finished measurement. Its figures are not here: they are always read from the raw files beside it.

    `clock_offset_ms` is how far the clock of a server on another host was ahead of the client's. `partners` are the
    contenders with which it took turns. A `skipped` cell is one whose workload the engine cannot run.
    """

    status: Literal["ok", "failed", "unsustained", "skipped"]
    cause: str = ""
    start: Id | None = None
    host: str = ""
    client_host: str = ""
    began: float | None = None
    ended: float | None = None
    attempt: int = 1
    stopped: str = "duration"
    partners: list[Id] = []
    settled: bool | None = None
    backlog: Backlog | None = None
    clock_offset_ms: float | None = None
    dataset_fingerprint: str = ""
    source: str = ""
    notes: list[str] = []

    def masked(self) -> Self:
        """For a cell that ran on a user's data."""
        if self.status != "failed":
            return self
        return self.changed(cause=masked_failure(self.cause), notes=[*map(masked_failure, self.notes)])

    def without_login(self) -> Self:
        """For a cell on a server that already runs."""
        cause, *notes = (without_address(without_accounts(text)) for text in (self.cause, *self.notes))
        return self.changed(host="", cause=cause, notes=notes)


class Mismatch(Record):
    """An option that the running server did not take as it was written."""

    name: str
    kind: Literal["ignored", "clamped", "rounded", "rejected", "differs"]
    requested: str
    effective: str
    source: str = ""
    fix: str = ""
    tolerated: bool = False


class Start(Scenario):
    """One life of one server. `tables` holds what was fixed at load time, as read from the tables.

    `allocators` are the allocator libraries that its process had mapped, or None if that was not seen. `workload` and
    `scenario` are those of its first cell, and `other_workloads` were planned on it too. Only the server that sysbench
    talks to has no `role`.
    """

    id: Id
    contender: Id
    workload: str
    role: Id | None = None
    other_workloads: list[str] = []
    buffer_pool_bytes: int
    repeat: int
    host: str = ""
    server_version: str = ""
    dataset_bytes: int | None = None
    dataset_fingerprint: str = ""
    dataset_notes: list[str] = []
    tables: dict[str, str] = {}
    limits: dict[str, int] = {}
    allocators: list[str] | None = None
    mismatches: list[Mismatch] = []
    warmup_stopped: str = ""
    vm: VmReport | None = None
