"""Describing a campaign so that it can be continued, audited and rebuilt."""

from datetime import UTC, datetime
from pathlib import Path

from innobench.analysis import differences
from innobench.campaign import kinds
from innobench.campaign.inputs import input_name
from innobench.campaign.moved_servers import moved_servers
from innobench.catalogue import Catalogue, commands
from innobench.model.host import Host, Link
from innobench.model.manifest import Environment, Format, Manifest
from innobench.model.stored import StoredSuite
from innobench.plan.plan import Plan
from innobench.settings.known import SETTINGS
from innobench.suite.schema import Suite
from innobench.util.errors import InputError
from innobench.util.text import first_names, printable
from innobench.util.units import parse_percent

_DISK = ("disk", "file_system", "mount_point")


def stored_suite(suite: Suite) -> StoredSuite:
    stored = suite.changed(contenders=[spec.as_stored() for spec in suite.contenders]).relocated(input_name)
    return StoredSuite.model_validate(stored.model_dump(mode="json"))


def _format(plan: Plan) -> Format:
    """The lowest that no older release misreads."""
    needed: list[Format] = [3 if plan.chosen.running else 1, 5 if plan.suite.has_user_data else 1]
    needed.append(6 if len(plan.groups) > 1 or any(spec.sql for spec in plan.suite.workloads) else 1)
    needed.append(7 if plan.suite.in_place or plan.suite.replicate or plan.suite.dataset.datadir else 1)
    needed.append(7 if any(contender.pool_bytes for contender in plan.entered) else 1)
    needed.append(7 if any(contender.sweep and contender.sweep.crossed for contender in plan.entered) else 1)
    needed.append(8 if plan.kernels else 1)
    return max(needed + [kind.format for kind in kinds.in_use(plan)])


def describe(plan: Plan, environment: Environment, hosts: list[Host], link: Link | None, notes: list[str]) -> Manifest:
    suite = plan.suite
    datasets = {load.dataset.estimated_bytes for load in plan.workloads.values()}
    return Manifest(
        format=_format(plan),
        origin="run",
        name=plan.chosen.name,
        description=suite.description,
        size=plan.chosen.size,
        demonstration=plan.chosen.demonstration and not suite.check_only,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=suite.seed,
        suite=stored_suite(suite),
        contenders=list(plan.contenders.values()),
        baseline=next(contender.id for contender in plan.entered if contender.label == suite.baseline),
        margin=parse_percent(suite.margin),
        adaptive=suite.adaptive,
        planned=plan.cells,
        groups=plan.groups if len(plan.groups) > 1 else [],
        shard=plan.shard,
        dataset_bytes=datasets.pop() if len(datasets) == 1 else None,
        hosts={host.name: host for host in hosts},
        links=[link] if link else [],
        environment=environment,
        unbuilt=dict(plan.unbuilt),
        known_settings=sorted(SETTINGS),
        notes=[*plan.notes, *notes],
    )


def require_same_harness(root: Path, stored: Manifest, catalogue: Catalogue) -> None:
    """Other code may plan, configure or measure differently, in ways that nothing in the results would show."""
    if stored.environment and (harness := stored.closures.get("innobench")) and harness.path != str(catalogue.harness):
        changed = [printable(file.subject) for file in differences.files(root / "source", catalogue.source)]
        program = commands.recorded_program(harness.path, stored.environment.package_set, root / "source")
        raise InputError(
            f"{root} was begun by another build of innobench, so this one cannot continue it",
            f"They differ in {first_names(changed, 5) or 'their package set or its pins'}.",
            "To continue with the recorded one, run:",
            f"  {commands.again(program)}",
        )


def continued(root: Path, stored: Manifest, fresh: Manifest) -> Manifest:
    """The stored manifest with this run's hosts added, if the two describe the same campaign."""
    readdressed = moved_servers(root, stored, fresh)
    found = [change for change in differences.campaigns(stored, fresh) if change.kind != "hash"]
    began, now = (dict.fromkeys(entry.engine.id for entry in side.contenders) for side in (stored, fresh))
    # A range or a series gives other engines once the user has added one.
    engines = "" if began == now else f"\nIt began with --engines {','.join(began)}"
    differences.refuse(
        found + differences.values("plan", stored.shard, fresh.shard, name="shard"),
        f"{root} holds a different campaign, so this one cannot continue there",
        f"Choose another --out, or repeat the first run's suite and options.{engines}",
    )
    changes = {name: differences.hosts([stored.hosts.get(name, host)], [host]) for name, host in fresh.hosts.items()}
    # The server's host comes last. It alone measures its disk.
    differences.refuse(
        [change for server in list(changes.values())[-1:] for change in server if change.subject in _DISK],
        f"{root} was measured on another disk, so it cannot continue on this one",
        "Give the same --data-dir as the first time.",
    )
    retuned = [
        f"{name} had changed when the campaign was continued. "
        f"Its {change.subject} was {change.before}, and is {change.after}."
        for name in changes
        for change in changes[name]
        if change.kind != "speed" and change.known and change.subject not in _DISK
    ]
    moved = [
        f"The campaign was continued on {name}, so a block that was under way then spans two hosts."
        for name in fresh.hosts
        if name not in stored.hosts
    ]
    known = {(link.client, link.server) for link in stored.links}
    links = [*stored.links, *(link for link in fresh.links if (link.client, link.server) not in known)]
    return stored.changed(
        hosts={**fresh.hosts, **stored.hosts},
        links=links,
        notes=list(dict.fromkeys([*stored.notes, *moved, *retuned, *readdressed])),
    )
