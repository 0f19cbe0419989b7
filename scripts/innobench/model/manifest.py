"""The JSON documents of a result directory."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from innobench.model.cell import CellKey, Point
from innobench.model.contender import Contender, Id
from innobench.model.engine import Closure
from innobench.model.host import Host, Link
from innobench.model.stored import StoredSuite
from innobench.privacy.accounts import without_address
from innobench.util.record import Record

# Format 2 is format 1 with interleaved cells, whose figures a reader of format 1 would get wrong.
# Format 3 has a contender that already ran, which older readers would take for a pinned and restarted one.
# Format 4 has imported logs of sysbench 0.5, or in CSV or JSON, which older readers would take for cut-off ones.
# Format 5 ran on a user's data. Older readers would silently miss the answers in an archive of it.
# Format 6 has operations or groups. Older readers would take workloads that share a start for independent ones.
# Format 7 has crashes, replicas, schema changes or rehearsed routes, whose findings older readers would miss. Or it has
# a contender with its own buffer pool, which they would take for the tier's.
# Format 8 has virtual machines. Older readers would give verdicts on emulated ones, and miss a difference of kernels.
FORMAT = 8
Format = Literal[1, 2, 3, 4, 5, 6, 7, 8]


# The words by which a manifest's notes tell of an engine that took another's place, and of one that had none.
STANDS_IN, LEFT_OUT = " stands in for ", " is left out: "


class Environment(Record):
    """The bytes that ran. `revision` is only a label; reproduction rests on the copy in `source/`."""

    package_set: str
    revision: str | None = None
    closures: dict[str, Closure] = {}


class LeftTurns(Record):
    """A point that was planned in turns, and is measured alone. `planned` says so too."""

    point: Point
    reason: str


class Conditions(Record):
    """How an imported run was made, as far as its files show.

    `pool_bytes` is the pool that the server had. `options` are those of sysbench's command line that shape the work,
    and `modes` what the header of sysbench 0.4 says of it.
    """

    seconds: int | None = None
    pool_bytes: int | None = None
    options: tuple[str, ...] | None = None
    modes: tuple[str, ...] | None = None


class Manifest(Record):
    """`suite` is the resolved suite with every option applied, and `planned` the cells in running order.

    `unbuilt` has the cause for each engine that failed to build, and that the campaign therefore does without.
    `known_settings` names the settings that the innobench which ran it had. `conditions` is by the id of a cell.
    If the contenders ran in several `groups`, these have the repeats by turns: the first 1, the second 2, and so on.
    """

    format: Format = 1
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
    groups: list[list[Id]] = []
    left_turns: list[LeftTurns] = []
    shard: tuple[int, int] | None = None
    dataset_bytes: int | None = None
    hosts: dict[str, Host] = {}
    links: list[Link] = []
    environment: Environment | None = None
    unbuilt: dict[str, str] = {}
    known_settings: list[str] = []
    conditions: dict[str, Conditions] = {}
    notes: list[Annotated[str, AfterValidator(without_address)]] = []

    def repeat_in_group(self, cell: CellKey) -> int:
        return cell.repeat_among(len(self.groups) or 1)

    @property
    def closures(self) -> dict[str, Closure]:
        """Those of the harness, its tools and its kernels by name, and those of the servers by engine id."""
        engines = {entry.engine.id: entry.closure for entry in self.contenders if entry.closure}
        return (self.environment.closures if self.environment else {}) | engines
