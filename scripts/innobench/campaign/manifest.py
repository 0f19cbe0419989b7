"""Describing a campaign so that it can be continued, audited and rebuilt."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from innobench.analysis import differences
from innobench.campaign.inputs import input_name
from innobench.catalogue import Catalogue, commands
from innobench.model.host import Host, Link
from innobench.model.manifest import Environment, Manifest
from innobench.model.stored import StoredSuite
from innobench.plan.planner import Plan
from innobench.settings.known import SETTINGS
from innobench.suite.schema import Suite
from innobench.util.errors import InputError
from innobench.util.text import first_names, printable
from innobench.util.units import parse_percent

_DISK = ("disk", "file_system", "mount_point")


def stored_suite(suite: Suite) -> StoredSuite:
    """A `connect` file holds a password, so there is no copy to name."""
    contenders = [
        spec.model_copy(update={"connect": spec.connect and Path(spec.connect.name)}) for spec in suite.contenders
    ]
    stored = suite.model_copy(update={"contenders": contenders}).relocated(input_name)
    return StoredSuite.model_validate(stored.model_dump(mode="json"))


def _format(plan: Plan) -> Literal[1, 2, 3, 5]:
    """The lowest that no older release misreads."""
    if plan.suite.has_user_data:
        return 5
    return 3 if plan.logins else 2 if any(cell.interleaved for cell in plan.cells) else 1


def describe(plan: Plan, environment: Environment, hosts: list[Host], link: Link | None, notes: list[str]) -> Manifest:
    suite = plan.suite
    datasets = {load.dataset.estimated_bytes for load in plan.workloads.values()}
    return Manifest(
        format=_format(plan),
        origin="run",
        name=plan.name,
        description=suite.description,
        size=plan.size,
        demonstration=plan.demonstration,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=suite.seed,
        suite=stored_suite(suite),
        contenders=list(plan.contenders.values()),
        baseline=next(entry.id for entry in plan.entered if entry.label == suite.baseline),
        margin=parse_percent(suite.margin),
        adaptive=suite.adaptive,
        planned=plan.cells,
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
        changed = [printable(one.subject) for one in differences.files(root / "source", catalogue.source)]
        program = commands.recorded_program(harness.path, stored.environment.package_set, root / "source")
        raise InputError(
            f"{root} was begun by another build of innobench, so this one cannot continue it",
            f"They differ in {first_names(changed, 5) or 'their package set or its pins'}.",
            "To continue with the recorded one, run:",
            f"  {commands.again(program)}",
        )


def _moved_servers(root: Path, stored: Manifest, fresh: Manifest) -> list[str]:
    """Of those that already run. One may be reached at another address, as a container is, but not be another."""
    now, notes = {one.label: one.connected for one in fresh.contenders if one.connected}, []
    for label, before in ((one.label, one.connected) for one in stored.contenders if one.label in now):
        found = differences.values("pin", before.model_dump(), now[label].model_dump()) if before else []
        differences.refuse(
            [one for one in found if one.subject not in ("address", "database")],
            f"{label} has changed since {root} was begun, so the campaign cannot continue",
            "Choose another --out, and set the two campaigns side by side with `compare`.",
        )
        places = ("another address" if one.subject == "address" else f"the database {one.after}" for one in found)
        notes += [f"The campaign was continued with {label} at {place}." for place in places]
    return notes


def continued(root: Path, stored: Manifest, fresh: Manifest) -> Manifest:
    """The stored manifest with this run's hosts added, if the two describe the same campaign."""
    readdressed = _moved_servers(root, stored, fresh)
    found = [one for one in differences.campaigns(stored, fresh) if one.kind != "hash"]
    differences.refuse(
        found + differences.values("plan", stored.shard, fresh.shard, name="shard"),
        f"{root} holds a different campaign, so this one cannot continue there",
        "Choose another --out, or repeat the first run's suite and options.",
    )
    changes = {name: differences.hosts([stored.hosts.get(name, host)], [host]) for name, host in fresh.hosts.items()}
    # The server's host comes last. It alone measures its disk.
    differences.refuse(
        [one for server in list(changes.values())[-1:] for one in server if one.subject in _DISK],
        f"{root} was measured on another disk, so it cannot continue on this one",
        "Give the same --data-dir as the first time.",
    )
    retuned = [
        f"{name} had changed when the campaign was continued. Its {one.subject} was {one.before}, and is {one.after}."
        for name, own in changes.items()
        for one in own
        if one.kind != "speed" and one.known and one.subject not in _DISK
    ]
    moved = [
        f"The campaign was continued on {name}, so a block that was under way then spans two hosts."
        for name in fresh.hosts
        if name not in stored.hosts
    ]
    known = {(link.client, link.server) for link in stored.links}
    links = [*stored.links, *(link for link in fresh.links if (link.client, link.server) not in known)]
    return stored.model_copy(
        update={
            "hosts": {**fresh.hosts, **stored.hosts},
            "links": links,
            "notes": list(dict.fromkeys([*stored.notes, *moved, *retuned, *readdressed])),
        }
    )
