"""Describing a campaign so that it can be continued, audited and rebuilt."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from innobench.errors import InputError
from innobench.plan.planner import Plan
from innobench.results import checksums
from innobench.results.model import Environment, Host, Link, Manifest
from innobench.results.writer import slug
from innobench.units import parse_percent

_MOST_DIFFERENCES = 12
_DISK = ("disk", "file_system", "mount_point")
_TUNING = (
    "kernel",
    "governor",
    "turbo",
    "transparent_huge_pages",
    "mitigations",
    "io_scheduler",
    "cpu",
    "cores",
    "memory",
)


@cache
def input_name(path: Path) -> Path:
    """Where a user's file is kept in a campaign. The name holds its hash, so the suite pins its content."""
    prefix = f"{checksums.digest(path)[:16]}-"
    return Path("inputs") / (prefix + slug(path.name.removeprefix(prefix)))


def describe(plan: Plan, environment: Environment, hosts: list[Host], link: Link | None, notes: list[str]) -> Manifest:
    suite = plan.suite
    datasets = {load.dataset.estimated_bytes for load in plan.workloads.values()}
    return Manifest(
        origin="run",
        name=plan.name,
        description=suite.description,
        size=plan.size,
        demonstration=plan.demonstration,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seed=suite.seed,
        suite=suite.relocated(input_name).model_dump(mode="json"),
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
        notes=[*plan.notes, *notes],
    )


def _identity(manifest: Manifest) -> dict[str, object]:
    """What must be the same for cells of two runs to belong to one campaign."""
    closures = manifest.environment.closures if manifest.environment else {}
    contenders = {
        entry.label: {"isolation": entry.isolation, "pin": entry.closure and entry.closure.path}
        for entry in manifest.contenders
    }
    pins = {name: closure.path for name, closure in closures.items()}
    return {**manifest.suite, "shard": manifest.shard, "contender": contenders, "pin": pins}


def _differences(before: object, after: object, name: str = "") -> Iterator[str]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in {**before, **after}:
            yield from _differences(before.get(key), after.get(key), f"{name}.{key}".lstrip("."))
    elif isinstance(before, list) and isinstance(after, list) and before and isinstance(before[0], dict):
        yield from _differences(dict(enumerate(before, 1)), dict(enumerate(after, 1)), name)
    elif before != after:
        was, now = ("not set" if value is None else str(value)[:100] for value in (before, after))
        yield f"{name}: was {was}, is now {now}"


def _changes(stored: Manifest, host: Host, names: tuple[str, ...]) -> list[str]:
    before, after = ({**each.facts, **each.hardware} for each in (stored.hosts.get(host.name, host), host))
    return [change for name in names for change in _differences(before.get(name), after.get(name), name)]


def continued(root: Path, stored: Manifest, fresh: Manifest) -> Manifest:
    """The stored manifest with this run's hosts added, if the two describe the same campaign."""
    if differences := list(_differences(_identity(stored), _identity(fresh))):
        more = len(differences) - _MOST_DIFFERENCES
        raise InputError(
            f"{root} holds a different campaign, so this one cannot continue there",
            *differences[:_MOST_DIFFERENCES],
            f"and {more} more" if more > 0 else "",
            f"Choose another --out, or repeat the first run's suite and options. Its pins are in {root / 'source'}.",
        )
    # The server's host comes last. It alone measures its disk.
    for server in list(fresh.hosts.values())[-1:]:
        if changes := _changes(stored, server, _DISK):
            raise InputError(
                f"{root} was measured on another disk, so it cannot continue on this one",
                *changes,
                "Give the same --data-dir as the first time.",
            )
    retuned = [
        f"{host.name} had changed when the campaign was continued. Its {change}."
        for host in fresh.hosts.values()
        for change in _changes(stored, host, _TUNING)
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
            "notes": list(dict.fromkeys([*stored.notes, *moved, *retuned])),
        }
    )
