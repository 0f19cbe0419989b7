"""The JSON documents of a result directory."""

from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, StringConstraints, model_validator
from pydantic.json_schema import SkipJsonSchema

from innobench.engine import Closure, Engine, Record
from innobench.privacy.accounts import address_tag, without_accounts, without_address
from innobench.queries.failures import masked_failure
from innobench.results.stored import HostFacts, StoredSuite
from innobench.units import GIB, format_size

# Format 2 is format 1 with interleaved cells, whose figures a reader of format 1 would get wrong.
# Format 3 has a contender that already ran, which older readers would take for a pinned and restarted one.
# Format 4 has imported logs of sysbench 0.5, or in CSV or JSON, which older readers would take for cut-off ones.
# Format 5 ran on a user's data. Older readers would silently miss the answers in an archive of it.
FORMAT = 5

# The least that a restart is taken to move a figure, for a server on which that could not be measured.
LEAST_RESTART_NOISE = 0.03

# The words by which a manifest's notes tell of an engine that took another's place, and of one that had none.
STANDS_IN, LEFT_OUT = " stands in for ", " is left out: "

# Identifiers become file names, and a result directory may come from a stranger.
Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=200)]


class Connected(Record):
    """A server that already ran, as it was found. `tls` is the ssl-mode in use, and empty without TLS.

    `address` is only a short hash of it.
    """

    address: Annotated[str, AfterValidator(address_tag)]
    database: str
    version: str
    buffer_pool_bytes: int
    tls: str = ""

    def sentence(self, label: str) -> str:
        return (
            f"{label} is a server that already runs. It is not pinned and was not restarted. "
            f"It keeps its own settings, and its own buffer pool of {format_size(self.buffer_pool_bytes)}."
        )


class Swept(Record):
    """A contender's place in a sweep: what is varied, its own value, and the label that it has without one."""

    name: str
    value: str
    subject: str


class Contender(Record):
    """An engine with its own settings, or a `connected` server. `id` is the label made safe for file names."""

    id: Id
    label: str
    engine: Engine
    isolation: str = ""
    settings: dict[str, JsonValue] = {}
    my_cnf: dict[str, str] = {}
    my_cnf_text: str | None = None
    tolerate: list[str] = []
    closure: Closure | None = None
    build: dict[str, str] = {}
    connected: Connected | None = None
    sweep: Swept | None = None

    def pool_at(self, tier_bytes: int) -> int:
        """The buffer pool that it really has at a tier."""
        return self.connected.buffer_pool_bytes if self.connected else tier_bytes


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
    contenders with which it took turns.
    """

    status: Literal["ok", "failed", "unsustained"]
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
        return self.model_copy(
            update={"cause": masked_failure(self.cause), "notes": [*map(masked_failure, self.notes)]}
        )

    def without_login(self) -> Self:
        """For a cell on a server that already runs."""
        cause, *notes = (without_address(without_accounts(text)) for text in (self.cause, *self.notes))
        return self.model_copy(update={"host": "", "cause": cause, "notes": notes})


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

    `allocators` are the allocator libraries that its process had mapped, or None if that was not seen.
    """

    id: Id
    contender: Id
    workload: str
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


class Finding(Record):
    """One host check: what was seen and, if that is unfit for measuring, the command that fixes it."""

    check: str
    level: Literal["ok", "warn", "unknown"]
    state: str
    advice: str = ""


class Host(Record):
    """`hardware` is what should be alike on hosts that share a campaign, and `facts` is the rest."""

    name: str
    cpus: int | None = None
    memory_bytes: int | None = None
    hardware: dict[str, str] = {}
    facts: HostFacts = HostFacts()
    findings: list[Finding] = []

    @property
    def make(self) -> dict[str, str]:
        """`hardware`, or what an import knows of it. Memory is rounded, since equal machines report it unequally."""
        memory = format_size(round(self.memory_bytes / GIB) * GIB or self.memory_bytes) if self.memory_bytes else ""
        known = {"threads": str(self.cpus or ""), "memory": memory} | self.hardware
        return {name: value for name, value in known.items() if value}


class Link(Record):
    """The path between the client and a remote server."""

    client: str
    server: str
    round_trip_ms: float
    clock_offset_ms: float


class Environment(Record):
    """The bytes that ran. `revision` is only a label; reproduction rests on the copy in `source/`."""

    package_set: str
    revision: str | None = None
    closures: dict[str, Closure] = {}


class Manifest(Record):
    """`suite` is the resolved suite with every option applied, and `planned` the cells in running order.

    `unbuilt` has the cause for each engine that failed to build, and that the campaign therefore does without.
    `known_settings` names the settings that the innobench which ran it had.
    """

    format: Literal[1, 2, 3, 4, 5] = 1
    origin: Literal["run", "import"]
    name: str
    description: str = ""
    size: str = ""
    demonstration: bool = False
    created: str = ""
    seed: int | None = None
    suite: StoredSuite = StoredSuite()
    contenders: list[Contender]
    baseline: Id | None = None
    margin: float = 0.05
    adaptive: bool = False
    planned: list[CellKey]
    shard: tuple[int, int] | None = None
    dataset_bytes: int | None = None
    hosts: dict[str, Host] = {}
    links: list[Link] = []
    environment: Environment | None = None
    unbuilt: dict[str, str] = {}
    known_settings: list[str] = []
    notes: list[Annotated[str, AfterValidator(without_address)]] = []

    @property
    def closures(self) -> dict[str, Closure]:
        """Those of the harness and its tools by name, and those of the servers by engine id."""
        engines = {entry.engine.id: entry.closure for entry in self.contenders if entry.closure}
        return (self.environment.closures if self.environment else {}) | engines
