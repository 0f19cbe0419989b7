"""Refusing a campaign that the host cannot hold, before any time is spent on it."""

from pathlib import Path

from innobench.campaign import kinds
from innobench.campaign.forecast import estimate
from innobench.campaign.forecast.estimate import Needs
from innobench.campaign.forecast.memory import least_for_a_guest, of_a_guest
from innobench.plan.plan import Plan
from innobench.server import space
from innobench.server.protocols import Survey
from innobench.settings.resources import ways_to_fewer_files
from innobench.util.errors import HostError
from innobench.util.text import listing
from innobench.util.units import exact_size, format_size


def _memory(survey: Survey, *, host_is_ours: bool) -> int | None:
    """Until the host is ours, memory that another campaign holds counts as free."""
    return survey.host.facts.available_memory_bytes if host_is_ours else survey.host.memory_bytes


def _lack(plan: Plan, survey: Survey, *, host_is_ours: bool) -> str:
    needs = estimate.needs(plan, plan.own_cells, survey.snapshots)
    for name, needed, there in (
        ("memory", needs.memory_bytes, _memory(survey, host_is_ours=host_is_ours)),
        ("disk", needs.disk_bytes, survey.host.facts.free_bytes),
    ):
        if there is not None and there < needed:
            return f"{format_size(needed)} of {name}, and there is {format_size(there)}"
    return ""


def with_room(plan: Plan, survey: Survey, *, host_is_ours: bool) -> Plan:
    """Where the suite leaves open how to measure, and the host cannot hold the plan, a way that needs less."""
    tried = None
    while plan is not tried and (lack := _lack(tried := plan, survey, host_is_ours=host_is_ours)):
        for kind in kinds.in_use(plan):
            plan = kind.lighter(plan, lack)
    return plan


def check(plan: Plan, needs: Needs, survey: Survey, out: Path, *, host_is_ours: bool) -> None:
    host, reasons, fixes = survey.host, [], []
    memory = _memory(survey, host_is_ours=host_is_ours)
    together = {batch.kind for batch in kinds.planned(plan, plan.own_cells) if batch.kind.together}
    opt_outs = [kind.opt_out for kind in together if kind.opt_out]
    pool = max((max(plan.pools_at(tier)) for tier in {cell.buffer_pool_bytes for cell in plan.own_cells}), default=0)
    own_pools = [contender.pool_bytes for contender in plan.pinned if contender.pool_bytes]
    if memory is not None and memory < needs.memory_bytes:
        reasons.append(
            f"It needs {format_size(needs.memory_bytes)} of memory, for a pool of "
            f"{'up to ' if own_pools else ''}{format_size(pool)} and {plan.demand.threads} threads"
            f"{' in every contender at once' if together else ''}, "
            f"and {format_size(memory)} is {'available' if host_is_ours else 'installed'}."
        )
        fixes += [] if own_pools and len(own_pools) == len(plan.pinned) else ["smaller --tiers"]
        fixes += ["a smaller buffer_pool for a contender"] if own_pools else []
        fixes += opt_outs
        if plan.kernels and (least := least_for_a_guest(plan)) < of_a_guest(plan):
            fixes.append(f"--vm-memory {exact_size(least)}")
    if plan.kernels and (given := of_a_guest(plan)) < (least := least_for_a_guest(plan)):
        reasons.append(f"Its virtual machine needs {format_size(least)} of memory, and is given {format_size(given)}.")
        fixes += [f"--vm-memory {exact_size(least)}", "smaller --tiers"]
    if (disk := host.facts.free_bytes) is not None and disk < needs.disk_bytes:
        reasons.append(
            f"It needs {format_size(needs.disk_bytes)} of disk in {survey.data_dir}, for snapshots, a working copy "
            f"and logs, and {format_size(disk)} is free."
        )
        fixes += ["fewer --engines", "another --data-dir", *opt_outs]
    if (files := host.facts.open_files_hard) is not None and files < needs.open_files:
        reasons.append(f"It needs {needs.open_files:,} open files, and the hard limit is {files:,}.")
        fixes += ["a higher `ulimit -Hn`", "fewer --threads"]
        fixes += ways_to_fewer_files(plan.demand, [plan.contenders[contender.id] for contender in plan.pinned], files)
    if (free := space.free_bytes(out)) < needs.result_bytes + space.RESERVE:
        reasons.append(
            f"Its results need {format_size(needs.result_bytes + space.RESERVE)} in {out}, "
            f"and {format_size(free)} is free."
        )
        fixes.append("another --out")
    if reasons:
        fixes += ["a smaller --size"] if plan.chosen.size != "smoke" else []
        raise HostError(
            f"this campaign does not fit {host.name}", *reasons, f"Use {listing(dict.fromkeys(fixes), last='or')}."
        )
