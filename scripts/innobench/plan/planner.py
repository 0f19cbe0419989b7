"""A suite, turned into the contenders, configurations and cells of a campaign."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import Self

from innobench import settings
from innobench.catalogue import Catalogue, Unavailable
from innobench.load import workloads
from innobench.load.sql import Endpoint
from innobench.load.workloads import Workload
from innobench.model.cell import CellKey, Point
from innobench.model.contender import Contender
from innobench.model.engine import Build
from innobench.plan import interleaving, order, shards, sweep
from innobench.plan.connected import find_servers, with_own_pools
from innobench.plan.contenders import enter, pin_engines
from innobench.plan.server_spec import ServerSpec
from innobench.suite import tiers
from innobench.suite.loader import Chosen
from innobench.suite.schema import Suite
from innobench.util.errors import InnobenchError, InputError
from innobench.util.text import slug
from innobench.util.units import exact_size


@dataclass(frozen=True)
class Plan:
    """`entered` holds the contenders as the suite states them, and `contenders` with `common` values decided.

    `unbuilt` has the cause for each engine that failed to build, and that the plan therefore does without.
    `logins` has those to the servers that already run, by label.
    """

    chosen: Chosen
    unbuilt: Mapping[str, str]
    suite: Suite
    entered: list[Contender]
    workloads: dict[str, Workload]
    pools: dict[tuple[str, str], int]
    cells: list[CellKey]
    shard: tuple[int, int] | None
    remarks: list[str]
    only: frozenset[str] | None = None
    builds: Mapping[str, Build] = field(default_factory=dict)
    logins: Mapping[str, Endpoint] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.chosen.name

    @property
    def size(self) -> str:
        return self.chosen.size

    @property
    def pinned(self) -> list[Contender]:
        """The contenders whose servers innobench starts."""
        return [entry for entry in self.entered if not entry.connected]

    @property
    def isolations(self) -> set[str]:
        """Those that the user chose, and the empty one if the host is to choose for some contender."""
        return {entry.isolation for entry in self.pinned}

    @cached_property
    def _agreed(self) -> tuple[list[Contender], list[str]]:
        return settings.agree(self.pinned, probed_iops=self.suite.probed_iops)

    @cached_property
    def contenders(self) -> dict[str, Contender]:
        return {contender.id: contender for contender in (*self.entered, *self._agreed[0])}

    @property
    def notes(self) -> list[str]:
        threads = max(self.suite.threads)
        on_logs = [note for load in self.workloads.values() if load.log for note in load.log.notes(threads)]
        on_loads = [note for load in self.workloads.values() for note in load.notes] + on_logs
        return [*self.remarks, *self._agreed[1], *settings.notes_on_files(self.entered, self.demand), *on_loads]

    @property
    def demonstration(self) -> bool:
        return self.chosen.small or bool(self.suite.demonstration)

    @property
    def wants_probe(self) -> bool:
        return self.suite.probed_iops is None and any("probe" in entry.settings.values() for entry in self.entered)

    @property
    def whole(self) -> bool:
        """Only a whole campaign grows beyond its plan, by adaptive repeats."""
        return self.shard is None and self.only is None

    @cached_property
    def own_cells(self) -> list[CellKey]:
        """The cells that this run is to fill: all, or a shard's, or those that `only` names."""
        cells = shards.cells_of(self.cells, *self.shard) if self.shard else self.cells
        return cells if self.only is None else [cell for cell in cells if cell.id in self.only]

    @property
    def largest_pool(self) -> int:
        return max((cell.buffer_pool_bytes for cell in self.own_cells), default=0)

    @cached_property
    def demand(self) -> settings.Demand:
        """One demand for the whole campaign, so that limits do not change between its blocks."""
        loads, warmup = self.workloads.values(), self.suite.warmup
        warm = [warm for load in loads for write in (False, True) if (warm := load.warmup(write))]
        threads = max(*self.suite.threads, warmup.read_threads, warmup.write_threads)
        return settings.Demand(
            threads=max(load.connections(threads) for load in loads),
            tables=max(load.dataset.table_count for load in loads),
            statements_per_thread=max(load.statements_per_thread for load in (*loads, *warm)),
        )

    def by_start(self, cells: list[CellKey]) -> list[list[CellKey]]:
        return order.by_start(cells, (name for name, load in self.workloads.items() if load.drains))

    def by_set(self, cells: list[CellKey]) -> list[list[CellKey]]:
        return order.by_set(cells, (name for name, load in self.workloads.items() if load.drains))

    def alone(self, *remarks: str) -> "Plan":
        """The same plan, in which each contender has the host to itself."""
        suite, stated = (one.model_copy(update={"interleave": False}) for one in (self.suite, self.chosen.suite))
        cells = [cell.model_copy(update={"interleaved": False}) for cell in self.cells]
        chosen = replace(self.chosen, suite=stated)
        return replace(self, chosen=chosen, suite=suite, cells=cells, remarks=[*self.remarks, *remarks])

    def server_spec(self, cell: CellKey, *, profiling: bool = False) -> ServerSpec:
        """For a plan that has been through `on_host`."""
        contender = self.contenders[cell.contender]
        if profiling:
            contender = contender.model_copy(update={"tolerate": [*contender.tolerate, "performance_schema"]})
        return ServerSpec(
            contender=contender,
            pinned=None if contender.connected else self.builds[contender.engine.id],
            login=self.logins.get(contender.label),
            workload=self.suite.workloads[list(self.workloads).index(cell.workload)],
            dataset=self.suite.dataset,
            distribution=self.suite.distribution,
            seed=self.suite.seed,
            pool_bytes=contender.pool_at(cell.buffer_pool_bytes),
            demand=self.demand,
            profiling=profiling,
            count_instructions=self.suite.instructions,
        )

    def configs(self) -> dict[str, str]:
        """Every my.cnf of the campaign, by file name."""
        return {
            f"{contender.id}_{exact_size(pool)}.cnf": settings.render(contender, pool, self.demand)
            for contender, pool in product(self._agreed[0], sorted(set(self.pools.values())))
        }

    def without(self, unbuilt: Mapping[str, str], catalogue: Catalogue) -> "Plan":
        """The plan with stand-ins for these engines, or with their contenders left out, where the suite allows it."""
        failed = {**self.unbuilt, **unbuilt}
        try:
            again = make_plan(self.chosen, catalogue, remote=self.suite.network, shard=self.shard, unbuilt=failed)
        except Unavailable:
            return self
        return replace(again, only=self.only)

    def relocated(self, move: Callable[[Path], Path], catalogue: Catalogue) -> "Plan":
        """The plan that follows from other copies of the suite's files."""
        chosen = replace(self.chosen, suite=self.chosen.suite.relocated(cache(move)))
        if chosen == self.chosen:
            return self
        again = make_plan(chosen, catalogue, remote=self.suite.network, shard=self.shard, unbuilt=self.unbuilt)
        return replace(again, only=self.only)

    def build_engines(
        self, catalogue: Catalogue, roots: Path, say: Callable[[str], None], *, begun: bool = False
    ) -> tuple["Plan", dict[str, Build]]:
        """The builds, and the plan without those that fail. A campaign that has `begun` needs all of its engines."""
        catalogue.require_store()
        plan, builds = self, dict[str, Build]()
        while engine := next((entry.engine for entry in plan.pinned if entry.engine.id not in builds), None):
            say(f"getting {engine.id}")
            try:
                builds[engine.id] = catalogue.build(engine, roots)
            except InnobenchError as error:
                changed = plan if begun else plan.without({engine.id: error.cause}, catalogue)
                if changed is plan:
                    error.engine = engine.id
                    raise
                say(f"warning: {engine.id} failed to build: {error}")
                for note in changed.remarks:
                    if note not in plan.remarks and error.cause not in note:
                        say(f"note: {note}")
                plan = changed
        return plan, builds

    def on_host(self, builds: Mapping[str, Build], isolation: str, probed_iops: int | None) -> Self:
        """The plan with what only the built engines and the server's host can tell."""
        entered = [
            entry
            if entry.connected
            else entry.model_copy(
                update={
                    "closure": builds[entry.engine.id].closure,
                    "build": builds[entry.engine.id].facts,
                    "isolation": entry.isolation or isolation,
                }
            )
            for entry in self.entered
        ]
        suite = self.suite.model_copy(update={"probed_iops": probed_iops}) if self.wants_probe else self.suite
        return replace(self, entered=entered, suite=suite, builds=builds)


def _create_workloads(suite: Suite) -> dict[str, Workload]:
    created = [
        workloads.create(spec, suite.dataset, distribution=suite.distribution, seed=suite.seed)
        for spec in suite.workloads
    ]
    names = [load.name for load in created]
    if len(set(map(slug, names))) < len(names):
        raise InputError(f"two workloads have the same label: {', '.join(names)}", "Give each its own label.")
    return dict(zip(names, created, strict=True))


def _size_pools(
    suite: Suite, loads: Mapping[str, Workload], contenders: list[Contender], remarks: list[str]
) -> dict[tuple[str, str], int]:
    pools: dict[tuple[str, str], int] = {}
    for (name, load), tier in product(loads.items(), suite.tiers):
        wanted = tiers.wanted_bytes(tier, load.dataset.estimated_bytes)
        pool = settings.pool_size(wanted, contenders) if contenders else wanted
        if twin := next((other for other in suite.tiers if pools.get((name, other)) == pool), None):
            raise InputError(
                f"tiers {twin} and {tier} both come to a buffer pool of {exact_size(pool)}",
                "Drop one of them, or use a larger dataset.",
            )
        if pool != wanted and ("/" not in tier or abs(pool / max(wanted, 1) - 1) > 0.25):
            remark = f"Tier {tier} runs with {exact_size(pool)}, the nearest pool that every contender reaches exactly."
            remarks += [remark] if remark not in remarks else []
        pools[name, tier] = pool
    return pools


def _check_matrix(suite: Suite) -> None:
    axes: tuple[Sequence[object], ...] = (
        suite.workloads,
        suite.contenders,
        suite.tiers,
        suite.threads,
        *suite.sweep.values(),
    )
    count = math.prod(len(axis) for axis in axes) * max(len(suite.rates), 1) * suite.most_repeats
    if count > order.MAX_CELLS:
        raise InputError(
            f"the matrix has {count:,} cells, and the limit is {order.MAX_CELLS:,}",
            "Use fewer repeats, levels or contenders, or split the suite.",
        )


def _without_probe(plan: Plan) -> Plan:
    fix = "Set probed_iops in the suite to the figure that `innobench doctor` prints."
    if (iops := plan.suite.fallback_iops) is None:
        raise InputError("each shard would probe its own disk, and so run with its own settings", fix)
    remark = f"Shards must have the same settings, so they probe no disk and assume {iops} IOPS. {fix}"
    return replace(plan, suite=plan.suite.model_copy(update={"probed_iops": iops}), remarks=[*plan.remarks, remark])


def make_plan(
    chosen: Chosen,
    catalogue: Catalogue,
    *,
    remote: bool = False,
    shard: tuple[int, int] | None = None,
    unbuilt: Mapping[str, str] | None = None,
) -> Plan:
    unbuilt = unbuilt or {}
    chosen = replace(chosen, suite=chosen.suite.with_sources())
    _check_matrix(chosen.suite)
    running = find_servers(chosen.suite, remote=remote, sharded=bool(shard))
    suite, baseline_value = sweep.split_baseline(chosen.suite)
    suite, remarks = pin_engines(suite, catalogue, unbuilt, running)
    if suite.sweep:
        suite, notes = sweep.crossed(suite, enter(suite, catalogue, running), baseline_value)
        remarks += notes
    caps = suite.caps.model_copy(update={"repeats": suite.most_repeats}) if suite.adaptive else suite.caps
    suite = suite.model_copy(update={"network": suite.network or remote, "caps": caps})
    entered, loads = enter(suite, catalogue, running), _create_workloads(suite)
    suite = with_own_pools(suite, entered, remarks)
    pools = _size_pools(suite, loads, [entry for entry in entered if not entry.connected], remarks)
    rates: Sequence[int | None] = suite.rates if suite.rates else (None,)
    in_turns = interleaving.choose(suite, entered, loads, pools, remarks)
    cells = []
    for ((name, tier), pool), threads, rate in product(pools.items(), suite.threads, rates):
        point = Point(
            writes=loads[name].writes,
            network=suite.network,
            workload=name,
            buffer_pool_bytes=pool,
            threads=threads,
            rate=rate,
        )
        cells += [
            order.cell_key(point, tier, entry.id, repeat + 1, interleaved=(name, tier) in in_turns)
            for entry in entered
            for repeat in range(suite.repeats)
        ]
    if shard and suite.adaptive:
        remarks.append("A shard sees too few repeats to judge a verdict, so `adaptive` adds none here.")
    if shard and shard[1] > suite.repeats:
        remarks.append("There are more shards than repeats, so a difference between tiers may be one between hosts.")
    cells, logins = order.in_order(cells, suite.seed), {label: found.login for label, found in running.items()}
    plan = Plan(chosen, unbuilt, suite, entered, loads, pools, cells, shard, remarks, logins=logins)
    return _without_probe(plan) if shard and plan.wants_probe else plan
