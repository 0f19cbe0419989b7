"""What a campaign is to measure. A plan is plain data: making one builds nothing and contacts no server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from innobench import settings
from innobench.load.workloads import Workload
from innobench.model.cell import CellKey
from innobench.model.contender import Contender
from innobench.plan import groups, shards
from innobench.suite.loader import Chosen
from innobench.suite.schema import Suite
from innobench.util.units import exact_size


@dataclass(frozen=True)
class Plan:
    """`chosen` is the suite as it was asked for, and `suite` has its engines, labels and sweep worked out.

    `entered` holds the contenders as the suite states them, and `contenders` with `common` values decided. `pools` has
    the buffer pool for each workload and tier. `unbuilt` has the cause for each engine that failed to build, and that
    the plan therefore does without. `only` has the ids of the cells to run, if not all are. A plan that only
    checks has no cells, and `untimed` says which servers it needs.
    """

    chosen: Chosen
    suite: Suite
    entered: list[Contender]
    workloads: dict[str, Workload]
    pools: dict[tuple[str, str], int]
    cells: list[CellKey]
    remarks: list[str]
    unbuilt: Mapping[str, str]
    shard: tuple[int, int] | None
    only: frozenset[str] | None = None
    untimed: Sequence[CellKey] = ()

    @property
    def pinned(self) -> list[Contender]:
        """The contenders whose servers innobench starts."""
        return [contender for contender in self.entered if contender.can.restart]

    @cached_property
    def groups(self) -> list[list[str]]:
        """The ids of the contenders that are measured side by side. Most campaigns have one group."""
        return groups.of_suite(self.suite, self.entered)

    def repeat_in_group(self, cell: CellKey) -> int:
        return cell.repeat_among(len(self.groups))

    def in_groups_of(self, size: int | None) -> Self:
        suite = self.suite.changed(group_size=size)
        points = {cell.point: cell for cell in self.cells if cell.repeat == 1}.values()
        cells = groups.cells(points, groups.of_suite(suite, self.entered), suite)
        chosen = replace(self.chosen, suite=self.chosen.suite.changed(group_size=size))
        return replace(self, chosen=chosen, suite=suite, cells=cells)

    def pool_of(self, cell: CellKey) -> int:
        """The buffer pool that its server really has. The cell itself names that of the tier."""
        return self.contenders[cell.contender].pool_at(cell.buffer_pool_bytes)

    def pools_at(self, tier_bytes: int) -> set[int]:
        """The buffer pools of the servers that innobench starts at a tier, or the tier's if it starts none."""
        return {contender.pool_at(tier_bytes) for contender in self.pinned} or {tier_bytes}

    @property
    def workload_pools(self) -> list[tuple[Workload, int]]:
        """Each workload, with each buffer pool that it runs on."""
        return [(self.workloads[name], pool) for (name, _), size in self.pools.items() for pool in self.pools_at(size)]

    def start_of(self, cell: CellKey) -> tuple[str, int, int]:
        """Cells that agree in this may run on one start of their contender."""
        return "" if self.workloads[cell.workload].shares_start else cell.workload, cell.buffer_pool_bytes, cell.repeat

    @property
    def isolations(self) -> set[str]:
        """Those that the user chose, and the empty one if the host is to choose for some contender."""
        return {contender.isolation for contender in self.pinned}

    @property
    def kernels(self) -> list[str]:
        """Those of the contenders that run in a virtual machine."""
        return list(dict.fromkeys(contender.kernel for contender in self.pinned if contender.kernel))

    @cached_property
    def _agreed(self) -> tuple[list[Contender], list[str]]:
        return settings.agree(self.pinned, probed_iops=self.suite.probed_iops)

    @cached_property
    def contenders(self) -> dict[str, Contender]:
        return {contender.id: contender for contender in (*self.entered, *self._agreed[0])}

    @property
    def notes(self) -> list[str]:
        on_loads = [note for load in self.workloads.values() for note in load.notes_at(max(self.suite.threads))]
        return [*self.remarks, *self._agreed[1], *settings.notes_on_files(self.entered, self.demand), *on_loads]

    @property
    def wants_probe(self) -> bool:
        probed = any("probe" in contender.settings.values() for contender in self.entered)
        return probed and self.suite.probed_iops is None

    @property
    def whole(self) -> bool:
        """Only a whole campaign grows beyond its plan, by adaptive repeats."""
        return self.shard is None and self.only is None

    def as_a_whole(self) -> Self:
        return replace(self, shard=None, only=None)

    @cached_property
    def own_cells(self) -> list[CellKey]:
        """The cells that this run is to fill: all, or a shard's, or those that `only` names."""
        cells = shards.cells_of(self.cells, *self.shard) if self.shard else self.cells
        return cells if self.only is None else [cell for cell in cells if cell.id in self.only]

    @property
    def served_cells(self) -> list[CellKey]:
        """Those for which this run needs a server and its data."""
        return [*self.own_cells, *self.untimed]

    @cached_property
    def demand(self) -> settings.Demand:
        """One demand for the whole campaign, so that limits do not change between its blocks."""
        loads, warmup = self.workloads.values(), self.suite.warmup
        warm = [warm for load in loads for write in (False, True) if (warm := load.warmup(write))]
        threads = max(*self.suite.threads, warmup.read_threads, warmup.write_threads)
        # Before a crash, each thread has a second connection for its marks.
        marking = max(self.suite.threads) if self.suite.drill == "recovery" else 0
        return settings.Demand(
            threads=max(load.connections(threads) for load in loads) + marking,
            tables=max(load.dataset.table_count for load in loads),
            statements_per_thread=max(load.statements_per_thread for load in (*loads, *warm)),
        )

    def configs(self) -> dict[str, str]:
        """Every my.cnf of the campaign, by a file name that has the server's real buffer pool."""
        return {
            f"{contender.id}_{exact_size(pool)}.cnf": settings.render(contender, pool, self.demand)
            for contender in self._agreed[0]
            for pool in sorted(set(map(contender.pool_at, self.pools.values())))
        }

    def remarking(self, *remarks: str) -> Self:
        return replace(self, remarks=[*self.remarks, *remarks])
