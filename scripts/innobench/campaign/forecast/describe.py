"""The plan, for people and for programs."""

import math
import sys
from dataclasses import asdict
from textwrap import fill
from typing import TextIO

from innobench.campaign import kinds
from innobench.campaign.forecast.estimate import Needs, check_seconds
from innobench.campaign.forecast.memory import of_a_guest
from innobench.campaign.kind import Kind, Noise
from innobench.model.cell import CellKey
from innobench.plan.plan import Plan
from innobench.server.vm import processors
from innobench.stats.risk import point_risk
from innobench.util.grouping import grouped
from innobench.util.terminal import page_width
from innobench.util.text import count
from innobench.util.units import exact_size, format_duration, format_length, format_size

_LONG_WAIT_SECONDS = 60
_COARSE_LOSS = 0.3


def worth_quoting(plan: Plan) -> str:
    """What to do in place of a demonstration."""
    change = "run --size full" if plan.chosen.small else "measure for longer (a larger --budget or --duration)"
    return f"For figures worth quoting, {change} on a quiet host that passes `innobench doctor`."


def _shown_cells(plan: Plan) -> list[CellKey]:
    """A shard is described as its campaign, into which it will be merged. A chosen part stands by itself."""
    return [*plan.untimed, *(plan.cells if plan.only is None else plan.own_cells)]


def detectable_by_method(plan: Plan) -> dict[Noise, float]:
    """The loss that a point detects, by the noise that it is taken to have. Empty if there can be no verdict."""
    cells = _shown_cells(plan)
    contenders, repeats = len({cell.contender for cell in cells}), len({*map(plan.repeat_in_group, cells)})
    if contenders < 2 or repeats < 2:
        return {}
    # It needs scipy, which a plan without verdicts need not wait for.
    from innobench.stats import power

    points, cap = len({cell.point for cell in cells}), plan.suite.most_repeats if plan.suite.adaptive else None
    by_noise = grouped(cells, lambda cell: kinds.kind_of(plan, cell).noise)
    losses = {}
    for noise in sorted(by_noise, key=lambda noise: noise.share):
        # All points share the risk of a false verdict, but a method learns its noise from its own restarts.
        tiers = len({plan.start_of(cell)[:2] for cell in by_noise[noise]})
        loss = power.detectable_difference(noise.share, repeats, points, contenders, tiers=tiers, cap=cap)
        if loss is not None:
            losses[noise] = power.with_fixed_noise(loss, _unrestarted_noise(plan), point_risk(contenders, points))
    return losses


def _unrestarted_noise(plan: Plan) -> float:
    """Repeats do not average out the one life of a server that is never restarted. This is for the worst pair."""
    labels = [contender.label for contender in plan.entered if not contender.can.restart]
    return Kind.noise.share * math.sqrt(min(len(labels), 2 if plan.suite.baseline in labels else 1))


def _detects(plan: Plan) -> list[str]:
    losses, lines = detectable_by_method(plan), []
    for noise, loss in losses.items():
        share, where = f"{loss:.1%}" if loss < 0.03 else f"{loss:.0%}", noise.points if len(losses) > 1 else "one point"
        lines.append(f"a loss of about {share} at {where}, if restarts vary by {100 * noise.share:g}%")
    return lines


def detectable(plan: Plan) -> float | None:
    """The loss that every point detects."""
    return max(detectable_by_method(plan).values(), default=None)


def _budget(plan: Plan, seconds: float) -> str:
    suite, warmup = plan.suite, plan.suite.warmup
    writes = any(load.writes for load in plan.workloads.values())
    phases = {"read warm-up": warmup.read, "write warm-up": warmup.write if writes else 0, "ramp": warmup.ramp}
    lengths = ", ".join(
        f"{name} {format_duration(length)}" if length else f"no {name}" for name, length in phases.items()
    )
    repeats = f"{'up to ' if suite.most_repeats > suite.repeats else ''}{count(suite.most_repeats, 'repeat')}"
    per_shard = " for each shard" if plan.shard else ""
    return f"{format_duration(seconds)}{per_shard}: {repeats} of {format_length(suite.duration)}; {lengths}"


def _advice(plan: Plan) -> list[str]:
    """Notes on the choice of size and budget, which are no part of the campaign."""
    notes = []
    if plan.chosen.budget and plan.suite.warmup.settle > _LONG_WAIT_SECONDS:
        loads = plan.workload_pools
        if any(load.writes and pool < load.dataset.estimated_bytes for load, pool in loads):
            notes.append("A budget never cuts the wait for purge and flushing, so a slow disk can overrun it.")
    if plan.chosen.budget and (detectable(plan) or 0) > _COARSE_LOSS:
        notes.append("So few repeats find only large differences. Fewer --tiers or --threads leave time for more.")
    return [*notes, *filter(None, [plan.chosen.advice])]


def _demonstration(plan: Plan) -> str:
    if not plan.chosen.small:
        return f"This is a demonstration: its runs are short. {worth_quoting(plan)}"
    short = "" if plan.chosen.budget else " and its runs are short"
    return f"This size is a demonstration: its data is small{short}. {worth_quoting(plan)}"


def groups_text(plan: Plan) -> str:
    size = max(map(len, plan.groups))
    return f"{len(plan.groups)} groups of up to {size} contenders, each with {plan.suite.baseline} as its reference"


def _rows(plan: Plan, needs: Needs) -> list[tuple[str, str]]:
    suite, cells = plan.suite, _shown_cells(plan)
    running, tiers = {cell.contender for cell in cells}, {(cell.workload, cell.tier) for cell in cells}
    rows = []
    for contender in (contender for contender in plan.contenders.values() if contender.id in running):
        facts = [contender.engine.id] if contender.label != contender.engine.id else []
        facts += [contender.engine.origin, *filter(None, [contender.isolation])]
        facts += [f"Linux {contender.kernel}"] if contender.kernel else []
        facts += [f"own buffer pool of {exact_size(contender.pool_bytes)}"] if contender.pool_bytes else []
        facts += server.details if (server := plan.chosen.running.get(contender.label)) else []
        facts += ["baseline"] if contender.label == suite.baseline and len(running) > 1 else []
        rows.append(("contender", f"{contender.label} ({', '.join(facts)})"))
    shown = [load for load in plan.workloads.values() if any((load.name, tier) in tiers for tier in suite.tiers)]
    for load, *sharing in grouped(shown, lambda load: load.shares_start or load.name).values():
        name = load.name
        if pools := [(tier, exact_size(plan.pools[name, tier])) for tier in suite.tiers if (name, tier) in tiers]:
            size = format_size(load.dataset.estimated_bytes)
            names = ", ".join(other.name for other in (load, *sharing))
            what = f"{len(sharing) + 1} operations on each start" if sharing else name
            rows.append(("workload", f"{what}, {load.source()}, {size} of data{f': {names}' if sharing else ''}"))
            rows.append(("tiers", ", ".join(pool if pool == tier else f"{pool} ({tier})" for tier, pool in pools)))
    if plan.kernels:
        cpus = count(suite.vm_cpus or processors.offered(), "CPU")
        rows.append(("vm", f"{cpus} and {format_size(of_a_guest(plan))} of memory, for the server and sysbench"))
    if checking := check_seconds(plan):
        rows.append(("check", f"every statement, on two servers side by side, in about {format_duration(checking)}"))
    rows += [] if plan.untimed else _measuring_rows(plan, cells)
    rows.append(("needs", f"{format_size(needs.memory_bytes)} of memory, {format_size(needs.disk_bytes)} of disk"))
    rows.append(("time", f"about {format_duration(needs.seconds)}"))
    return rows


def _measuring_rows(plan: Plan, cells: list[CellKey]) -> list[tuple[str, str]]:
    suite, running, rows = plan.suite, {cell.contender for cell in cells}, []
    rows.append(("threads", ", ".join(map(str, sorted({cell.threads for cell in cells})))))
    if suite.server_cpus or suite.client_cpus:
        rows.append(("CPUs", f"server: {suite.server_cpus or 'all'}; sysbench: {suite.client_cpus or 'all'}"))
    if rates := {cell.rate for cell in cells if cell.rate}:
        rows.append(("rates", ", ".join(map(str, sorted(rates))) + " per second"))
    shard = f" (shard {plan.shard[0]}/{plan.shard[1]})" if plan.shard else ""
    share = "" if plan.whole else f"{len(plan.own_cells)}{shard} of "
    repeats = count(len({*map(plan.repeat_in_group, cells)}), "repeat")
    repeats += f" (adaptive, up to {suite.most_repeats})" if suite.adaptive and plan.only is None else ""
    length = format_length(suite.duration if any(cell.interleaved for cell in cells) else suite.whole_duration)
    rows.append(("cells", f"{share}{len(plan.cells)}, {length} each, {repeats}, seed {suite.seed}"))
    rows += [row for kind in kinds.in_use(plan) for row in kind.describe(plan, cells)]
    rows += [("groups", groups_text(plan))] if len(plan.groups) > 1 else []
    if plan.chosen.budget:
        rows.append(("budget", _budget(plan, plan.chosen.budget)))
    if detects := _detects(plan):
        rows += [("detects", line) for line in detects]
    elif len(running) > 1:
        rows.append(("detects", "nothing for certain: verdicts need more repeats"))
    return rows


def as_text(plan: Plan, needs: Needs, stream: TextIO | None = None) -> str:
    """As wide as suits the `stream`, by default standard error."""
    width = page_width(stream or sys.stderr)
    title = plan.chosen.name + (f" ({plan.chosen.size})" if plan.chosen.size else "")
    lines = [fill(": ".join(filter(None, [title, plan.suite.description])), width)]
    notes = [*plan.notes, *([_demonstration(plan)] if plan.chosen.demonstration and plan.cells else []), *_advice(plan)]
    for name, text in [*_rows(plan, needs), *(("note", note) for note in notes)]:
        lines.append(
            fill(text, width, initial_indent=f"  {name:<11}", subsequent_indent=" " * 13, break_on_hyphens=False)
        )
    return "\n".join(lines)


def as_document(plan: Plan, needs: Needs) -> dict[str, object]:
    return {
        "name": plan.chosen.name,
        "size": plan.chosen.size,
        "demonstration": plan.chosen.demonstration,
        "seed": plan.suite.seed,
        "shard": plan.shard,
        "suite": plan.suite.model_dump(mode="json"),
        "contenders": [contender.model_dump(mode="json") for contender in plan.contenders.values()],
        "cells": [cell.model_dump(mode="json") for cell in plan.own_cells],
        "estimate": asdict(needs),
        "detectable_difference": detectable(plan),
        "detectable_by_method": {
            noise.name: {"difference": loss, "noise": noise.share} for noise, loss in detectable_by_method(plan).items()
        },
        "budget_seconds": plan.chosen.budget,
        "notes": [*plan.notes, *_advice(plan)],
    }
