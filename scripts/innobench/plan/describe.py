"""The plan, for people and for programs."""

from dataclasses import asdict
from textwrap import fill

from innobench.plan.estimate import Needs
from innobench.plan.planner import Plan
from innobench.steady.detectable import detectable_difference
from innobench.text import count
from innobench.units import exact_size, format_duration, format_size

ASSUMED_NOISE = 0.05
WORTH_QUOTING = "For figures worth quoting, run --size full on a quiet host that passes `innobench doctor`."
DEMONSTRATION = f"This size is a demonstration: its data is small and its runs are short. {WORTH_QUOTING}"


def detectable(plan: Plan) -> float | None:
    points = len(plan.cells) // (plan.suite.repeats * len(plan.contenders))
    if len(plan.contenders) < 2:
        return None
    cap = plan.suite.most_repeats if plan.suite.adaptive else None
    return detectable_difference(
        ASSUMED_NOISE, plan.suite.repeats, points, len(plan.contenders), tiers=len(plan.pools), cap=cap
    )


def _rows(plan: Plan, needs: Needs) -> list[tuple[str, str]]:
    suite = plan.suite
    rows = []
    for entry in plan.contenders.values():
        facts = [entry.engine.id] if entry.label != entry.engine.id else []
        facts += [entry.engine.origin, *filter(None, [entry.isolation])]
        facts += ["baseline"] if entry.label == suite.baseline and len(plan.contenders) > 1 else []
        rows.append(("contender", f"{entry.label} ({', '.join(facts)})"))
    for name, load in plan.workloads.items():
        pools = [(tier, exact_size(plan.pools[name, tier])) for tier in suite.tiers]
        size = format_size(load.dataset.estimated_bytes)
        rows.append(("workload", f"{name}, {suite.distribution} keys, {size} of data"))
        rows.append(("tiers", ", ".join(pool if pool == tier else f"{pool} ({tier})" for tier, pool in pools)))
    rows.append(("threads", ", ".join(map(str, sorted(suite.threads)))))
    if suite.rates:
        rows.append(("rates", ", ".join(map(str, sorted(suite.rates))) + " per second"))
    share = f"{len(plan.own_cells)} (shard {plan.shard[0]}/{plan.shard[1]}) of " if plan.shard else ""
    repeats = count(suite.repeats, "repeat")
    repeats += f" (adaptive, up to {suite.most_repeats})" if suite.adaptive else ""
    length = format_duration(suite.duration)
    rows.append(("cells", f"{share}{len(plan.cells)}, {length} each, {repeats}, seed {suite.seed}"))
    if (difference := detectable(plan)) is not None:
        loss = f"a loss of about {difference:.0%} at one point"
        rows.append(("detects", f"{loss}, if restarts vary by {ASSUMED_NOISE:.0%}"))
    elif len(plan.contenders) > 1:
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
