"""The memory that a plan will need: for the servers that are alive together, and for the guests that hold them."""

import math
from collections import Counter
from typing import NamedTuple

from innobench.campaign import kinds
from innobench.model.cell import CellKey
from innobench.plan.plan import Plan
from innobench.server.snapshots import load_pool_bytes
from innobench.util.units import GIB, KIB, MIB, parse_size

_SERVER_BYTES = 512 * MIB
_THREAD_BYTES = 1 * MIB
_STATEMENT_BYTES = 16 * KIB
# For its kernel, the agent, and the programs that it has read. The kernel also keeps a record of each page.
_GUEST_BYTES, _GUEST_SHARE = 768 * MIB, 1.03
_GUEST_STEP = 256 * MIB
# A guest cannot borrow what the estimate misses, and needs some page cache.
_SPARE = 1.25
_QEMU_BYTES = 256 * MIB


class Alive(NamedTuple):
    """One server. Without a `kernel`, it is in no guest."""

    kernel: str
    pool_bytes: int


def on_own_servers(plan: Plan) -> list[CellKey]:
    return [cell for cell in plan.served_cells if plan.contenders[cell.contender].can.restart]


def _checked_pools(plan: Plan) -> list[int]:
    """For each query log, the largest pool of a server that is compared with another on it."""
    logs = {cell.workload for cell in plan.served_cells if plan.workloads[cell.workload].log}
    tiers = (min(pool for (name, _), pool in plan.pools.items() if name == log) for log in logs)
    return [max(plan.pools_at(tier)) for tier in tiers]


def alive_together(plan: Plan) -> set[tuple[Alive, ...]]:
    found = {
        tuple(Alive(plan.contenders[cells[0].contender].kernel, plan.pool_of(cells[0])) for cells in batch.starts)
        * len(batch.kind.roles)
        for batch in kinds.planned(plan, on_own_servers(plan))
    }
    kernels = {contender.kernel for contender in plan.pinned} or {""}
    for pool in (min(pool, max(pool // 2, GIB)) for pool in _checked_pools(plan)):
        found |= {(Alive(first, pool), Alive(second, pool)) for first in kernels for second in kernels}
    return found


def _clients(plan: Plan) -> int:
    return plan.demand.threads * (_THREAD_BYTES + plan.demand.statements_per_thread * _STATEMENT_BYTES)


def _by_kernel(plan: Plan, servers: tuple[Alive, ...]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for kernel, pool in servers:
        sizes[kernel] += int(1.1 * pool) + _SERVER_BYTES + _clients(plan)
    return sizes


def _rounded(size: float) -> int:
    return math.ceil(size / _GUEST_STEP) * _GUEST_STEP


def least_for_a_guest(plan: Plan) -> int:
    """The same in every part of a campaign, so that its shards and its reruns get equal machines."""
    whole = plan if plan.whole else plan.as_a_whole()
    loading = max(load_pool_bytes(load.dataset.estimated_bytes) for load in plan.workloads.values())
    sizes = (_by_kernel(plan, servers) for servers in {*alive_together(whole), (Alive("any", loading),)})
    most = max(size for of_batch in sizes for kernel, size in of_batch.items() if kernel)
    return _rounded((most + _GUEST_BYTES) * _GUEST_SHARE)


def of_a_guest(plan: Plan) -> int:
    if not plan.kernels:
        return 0
    return parse_size(plan.suite.vm_memory) if plan.suite.vm_memory else _rounded(_SPARE * least_for_a_guest(plan))


def needed(plan: Plan, alive: set[tuple[Alive, ...]]) -> int:
    guest = of_a_guest(plan) + _QEMU_BYTES
    batches = (_by_kernel(plan, servers) for servers in alive)
    totals = (sum(guest if kernel else size for kernel, size in sizes.items()) for sizes in batches)
    return max(totals, default=_clients(plan))
