"""The plan, for people and for programs."""

from dataclasses import asdict
from textwrap import fill

from innobench.plan.estimate import Needs
from innobench.plan.planner import Plan
from innobench.results.model import CellKey
from innobench.steady.detectable import detectable_difference
from innobench.text import count, listing
from innobench.units import exact_size, format_duration, format_size

ASSUMED_NOISE = 0.05
WORTH_QUOTING = "For figures worth quoting, run --size full on a quiet host that passes `innobench doctor`."
DEMONSTRATION = f"This size is a demonstration: its data is small and its runs are short. {WORTH_QUOTING}"


def _shown_cells(plan: Plan) -> list[CellKey]:
    """A shard is described as its campaign, into which it will be merged. A chosen part stands by itself."""
    return plan.cells if plan.only is None else plan.own_cells


def detectable(plan: Plan) -> float | None:
    cells = _shown_cells(plan)
    if (contenders := len({cell.contender for cell in cells})) < 2:
        return None
    repeats, points = len({cell.repeat for cell in cells}), len({cell.point for cell in cells})
    tiers = len({(cell.workload, cell.tier) for cell in cells})
    cap = plan.suite.most_repeats if plan.suite.adaptive else None
    return detectable_difference(ASSUMED_NOISE, repeats, points, contenders, tiers=tiers, cap=cap)


def _rows(plan: Plan, needs: Needs) -> list[tuple[str, str]]:
    suite, cells = plan.suite, _shown_cells(plan)
    running, tiers = {cell.contender for cell in cells}, {(cell.workload, cell.tier) for cell in cells}
    rows = []
    for entry in (entry for entry in plan.contenders.values() if entry.id in running):
        facts = [entry.engine.id] if entry.label != entry.engine.id else []
        facts += [entry.engine.origin, *filter(None, [entry.isolation])]
        facts += ["baseline"] if entry.label == suite.baseline and len(running) > 1 else []
        rows.append(("contender", f"{entry.label} ({', '.join(facts)})"))
    for name, load in plan.workloads.items():
        if pools := [(tier, exact_size(plan.pools[name, tier])) for tier in suite.tiers if (name, tier) in tiers]:
            size = format_size(load.dataset.estimated_bytes)
            rows.append(("workload", f"{name}, {suite.distribution} keys, {size} of data"))
            rows.append(("tiers", ", ".join(pool if pool == tier else f"{pool} ({tier})" for tier, pool in pools)))
    rows.append(("threads", ", ".join(map(str, sorted({cell.threads for cell in cells})))))
    if rates := {cell.rate for cell in cells if cell.rate}:
        rows.append(("rates", ", ".join(map(str, sorted(rates))) + " per second"))
    shard = f" (shard {plan.shard[0]}/{plan.shard[1]})" if plan.shard else ""
    share = "" if plan.whole else f"{len(plan.own_cells)}{shard} of "
    repeats = count(len({cell.repeat for cell in cells}), "repeat")
    repeats += f" (adaptive, up to {suite.most_repeats})" if suite.adaptive and plan.only is None else ""
    length = format_duration(suite.duration)
    rows.append(("cells", f"{share}{len(plan.cells)}, {length} each, {repeats}, seed {suite.seed}"))
    if in_turns := {cell.tier for cell in cells if cell.interleaved}:
        named = [tier for tier in suite.tiers if tier in in_turns]
        where = "" if all(cell.interleaved for cell in cells) else f" at {listing(named)}"
        rows.append(("method", f"contenders take turns{where}, so the figures are for comparing them"))
    if (difference := detectable(plan)) is not None:
        loss = f"a loss of about {difference:.0%} at one point"
        rows.append(("detects", f"{loss}, if restarts vary by {ASSUMED_NOISE:.0%}"))
    elif len(running) > 1:
        rows.append(("detects", "nothing for certain: verdicts need more repeats"))
    rows.append(("needs", f"{format_size(needs.memory_bytes)} of memory, {format_size(needs.disk_bytes)} of disk"))
    rows.append(("time", f"about {format_duration(needs.seconds)}"))
    return rows


def as_text(plan: Plan, needs: Needs) -> str:
    title = plan.name + (f" ({plan.size})" if plan.size else "")
    lines = [fill(": ".join(filter(None, [title, plan.suite.description])), 100)]
    notes = [("note", note) for note in ([*plan.notes, DEMONSTRATION] if plan.demonstration else plan.notes)]
    for name, text in [*_rows(plan, needs), *notes]:
        lines.append(
            fill(text, 100, initial_indent=f"  {name:<11}", subsequent_indent=" " * 13, break_on_hyphens=False)
        )
    return "\n".join(lines)


def as_document(plan: Plan, needs: Needs) -> dict[str, object]:
    return {
        "name": plan.name,
        "size": plan.size,
        "demonstration": plan.demonstration,
        "seed": plan.suite.seed,
        "shard": plan.shard,
        "suite": plan.suite.model_dump(mode="json"),
        "contenders": [entry.model_dump(mode="json") for entry in plan.contenders.values()],
        "cells": [cell.model_dump(mode="json") for cell in plan.own_cells],
        "estimate": asdict(needs),
        "detectable_difference": detectable(plan),
        "notes": plan.notes,
    }
