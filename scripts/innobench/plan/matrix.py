"""A suite, expanded into the contenders, buffer pools and cells of a campaign."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from innobench import settings
from innobench.catalogue import Catalogue
from innobench.load import workloads
from innobench.load.workloads import Workload
from innobench.model.cell import CellKey, Point
from innobench.model.contender import Contender
from innobench.plan import groups, order, own_pools, running, sweep
from innobench.plan.contenders import enter, pin_engines
from innobench.plan.plan import Plan
from innobench.suite import tiers, vms
from innobench.suite.loader import Chosen
from innobench.suite.schema import Caps, Suite
from innobench.util.errors import InputError
from innobench.util.text import slug
from innobench.util.units import exact_size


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
    return replace(plan, suite=plan.suite.changed(probed_iops=iops)).remarking(remark)


def _cells(
    suite: Suite, contenders: list[Contender], loads: Mapping[str, Workload], pools: Mapping[tuple[str, str], int]
) -> list[CellKey]:
    rates: Sequence[int | None] = suite.rates if suite.rates else (None,)
    points = []
    for ((name, tier), pool), threads, rate in product(pools.items(), suite.threads, rates):
        point = Point(
            writes=loads[name].writes,
            network=suite.network,
            workload=name,
            buffer_pool_bytes=pool,
            threads=threads,
            rate=rate,
        )
        points.append(order.cell_key(point, tier, contenders[0].id, 1))
    return groups.cells(points, groups.of_suite(suite, contenders), suite)


def expand(
    chosen: Chosen, catalogue: Catalogue, *, remote: bool, shard: tuple[int, int] | None, unbuilt: Mapping[str, str]
) -> Plan:
    chosen = replace(chosen, suite=chosen.suite.with_sources())
    _check_matrix(chosen.suite)
    running.check(chosen.suite, remote=remote, sharded=bool(shard))
    if (remote or chosen.suite.network) and vms.in_vms(chosen.suite):
        raise InputError(
            "a virtual machine holds sysbench too, so it cannot be the server of another host",
            "Run innobench on that host, without --server. Or choose another --isolation.",
        )
    suite, baseline_values = sweep.split_baseline(chosen.suite)
    suite, remarks = pin_engines(suite, catalogue, unbuilt, chosen.running)
    remarks += chosen.left_out
    if suite.sweep:
        suite, notes = sweep.crossed(suite, enter(suite, catalogue, chosen.running), baseline_values)
        remarks += notes
    caps = Caps(repeats=suite.most_repeats, warmup=suite.caps.warmup) if suite.adaptive else suite.caps
    suite = vms.with_crash(suite).changed(network=suite.network or remote, caps=caps)
    entered, loads = enter(suite, catalogue, chosen.running), _create_workloads(suite)
    suite = running.with_own_pools(suite, entered, remarks)
    own_pools.check(suite, entered)
    remarks += own_pools.remarks(suite, entered)
    pools = _size_pools(suite, loads, own_pools.rounding_tiers(entered), remarks)
    if shard and suite.adaptive:
        remarks.append("A shard sees too few repeats to judge a verdict, so `adaptive` adds none here.")
    if shard and shard[1] > suite.repeats:
        remarks.append("There are more shards than repeats, so a difference between tiers may be one between hosts.")
    plan = Plan(chosen, suite, entered, loads, pools, _cells(suite, entered, loads, pools), remarks, unbuilt, shard)
    return _without_probe(plan) if shard and plan.wants_probe else plan
