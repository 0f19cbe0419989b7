"""Making a plan: the suite's matrix, as each kind of measurement arranges it, with the engines that can be built."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from innobench.campaign.kinds import KINDS
from innobench.catalogue import Catalogue, Unavailable
from innobench.model.engine import Build
from innobench.model.manifest import LEFT_OUT, Manifest
from innobench.plan import matrix
from innobench.plan.plan import Plan
from innobench.suite.loader import Chosen
from innobench.suite.schema import ContenderSpec
from innobench.util.errors import InnobenchError, InputError


def make_plan(
    chosen: Chosen,
    catalogue: Catalogue,
    *,
    remote: bool = False,
    shard: tuple[int, int] | None = None,
    unbuilt: Mapping[str, str] | None = None,
) -> Plan:
    plan = matrix.expand(chosen, catalogue, remote=remote, shard=shard, unbuilt=unbuilt or {})
    if plan.suite.check_only:
        return _without_cells(plan)
    for kind in KINDS:
        plan = kind.arrange(plan)
    return plan


def _without_cells(plan: Plan) -> Plan:
    if others := [name for name, workload in plan.workloads.items() if not workload.log]:
        raise InputError(f"check_only is for query logs, and {others[0]} is none", "Remove one of the two.")
    if plan.shard:
        raise InputError("a check has no cells to share among shards", "Run it without --shard.")
    return replace(plan, cells=[], untimed=[cell for cell in plan.cells if cell.repeat == 1])


def _again(plan: Plan, chosen: Chosen, catalogue: Catalogue, unbuilt: Mapping[str, str]) -> Plan:
    again = make_plan(chosen, catalogue, remote=plan.suite.network, shard=plan.shard, unbuilt=unbuilt)
    return replace(again, only=plan.only)


def without_engines(plan: Plan, unbuilt: Mapping[str, str], catalogue: Catalogue) -> Plan:
    """The plan with stand-ins for these engines, or with their contenders left out, where the suite allows it."""
    try:
        return _again(plan, plan.chosen, catalogue, {**plan.unbuilt, **unbuilt})
    except Unavailable:
        return plan


def without_contenders(plan: Plan, specs: list[ContenderSpec], catalogue: Catalogue, why: str) -> Plan:
    suite, names = plan.chosen.suite, [spec.label or spec.engine for spec in specs]
    kept = [spec for spec in suite.contenders if spec not in specs]
    suite = suite.changed(contenders=kept, kernel=None, vm_cpus=None, vm_memory=None)
    chosen = replace(plan.chosen, suite=suite, left_out=[f"{name}{LEFT_OUT}{why}." for name in names])
    return _again(plan, chosen, catalogue, plan.unbuilt)


def with_files_moved(plan: Plan, move: Callable[[Path], Path], catalogue: Catalogue) -> Plan:
    """The plan that follows from other copies of the suite's files."""
    chosen = replace(plan.chosen, suite=plan.chosen.suite.relocated(cache(move)))
    return plan if chosen == plan.chosen else _again(plan, chosen, catalogue, plan.unbuilt)


def continuing(plan: Plan, stored: Manifest, catalogue: Catalogue) -> Plan:
    """The plan with the choices that the campaign's first run made."""
    plan = without_engines(plan, stored.unbuilt, catalogue) if stored.unbuilt else plan
    for kind in KINDS:
        plan = kind.continuing(plan, stored)
    return plan


def build_engines(
    plan: Plan, catalogue: Catalogue, roots: Path, say: Callable[[str], None], *, begun: bool = False
) -> tuple[Plan, dict[str, Build]]:
    """The builds, and the plan without those that fail. A campaign that has `begun` needs all of its engines."""
    catalogue.require_store()
    builds: dict[str, Build] = {}
    while engine := next((contender.engine for contender in plan.pinned if contender.engine.id not in builds), None):
        say(f"getting {engine.id}")
        try:
            builds[engine.id] = catalogue.build(engine, roots)
        except InnobenchError as error:
            changed = plan if begun else without_engines(plan, {engine.id: error.cause}, catalogue)
            if changed is plan:
                error.engine = engine.id
                raise
            say(f"warning: {engine.id} failed to build: {error}")
            for note in changed.remarks:
                if note not in plan.remarks and error.cause not in note:
                    say(f"note: {note}")
            plan = changed
    return plan, builds
