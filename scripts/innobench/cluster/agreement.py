"""Whether two result directories are parts of one campaign."""

import json
from collections.abc import Iterator

from pydantic import JsonValue

from innobench.errors import InputError
from innobench.results import checksums
from innobench.results.reader import Campaign

_SHOWN = 8


def differences(left: JsonValue, right: JsonValue, path: str = "") -> Iterator[str]:
    """A line for each place at which two documents differ."""
    if isinstance(left, dict) and isinstance(right, dict):
        for name in {**left, **right}:
            yield from differences(left.get(name), right.get(name), f"{path}.{name}" if path else name)
    elif isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        for place, (ours, theirs) in enumerate(zip(left, right, strict=True), 1):
            yield from differences(ours, theirs, f"{path}[{place}]")
    elif left != right:
        yield f"{path}: {json.dumps(left)[:80]} against {json.dumps(right)[:80]}"


def refuse_differences(cause: str, left: JsonValue, right: JsonValue, fix: str) -> None:
    if found := list(differences(left, right)):
        more = [f"and {len(found) - _SHOWN} more"] if found[_SHOWN:] else []
        raise InputError(cause, *found[:_SHOWN], *more, fix)


def _suite(campaign: Campaign) -> JsonValue:
    return {**campaign.manifest.suite, "seed": campaign.manifest.seed}


def _pins(campaign: Campaign) -> JsonValue:
    environment = campaign.manifest.environment
    closures = {contender.label: contender.closure for contender in campaign.contenders.values()}
    closures |= environment.closures if environment else {}
    return {
        "package set": environment.package_set if environment else None,
        "engine": {contender.label: contender.engine.id for contender in campaign.contenders.values()},
        "closure": {
            name: {"path": closure.path, "hash": closure.nar_hash, **closure.requisites}
            for name, closure in closures.items()
            if closure
        },
    }


def _contenders(campaign: Campaign) -> JsonValue:
    return {
        contender.label: contender.model_dump(mode="json", exclude={"closure", "build"})
        for contender in campaign.contenders.values()
    }


def _files(campaign: Campaign) -> JsonValue:
    paths = (path for folder in ("source", "inputs") for path in checksums.files_under(campaign.root / folder))
    return {path.relative_to(campaign.root).as_posix(): checksums.digest(path) for path in paths}


def _order(campaign: Campaign) -> JsonValue:
    return {"cell": [cell.id for cell in campaign.manifest.planned]}


_ASPECTS = (
    ("suites", _suite, "Run every shard with the same suite, options and seed."),
    ("pins", _pins, "Run every shard from the same checkout and package set."),
    ("contenders", _contenders, "Give every shard the same --isolation."),
    ("source or input files", _files, "Run every shard from the same checkout, with the same files."),
    ("plans", _order, "Run every shard with the same suite, options and seed."),
)


def require_one_campaign(campaigns: list[Campaign]) -> None:
    for campaign in campaigns:
        if campaign.manifest.origin != "run":
            raise InputError(
                f"{campaign.root} was imported, so it is no shard",
                "To see it beside others, give them all to `report`.",
            )
    first, *others = campaigns
    for subject, aspect, fix in _ASPECTS:
        expected = aspect(first)
        for other in others:
            refuse_differences(f"{first.root} and {other.root} have different {subject}", expected, aspect(other), fix)

    loaded: dict[tuple[str, str], tuple[str, Campaign]] = {}
    for campaign in campaigns:
        for cell in (cell for cell in campaign.cells if cell.dataset_fingerprint):
            fingerprint, owner = loaded.setdefault(
                (cell.workload, cell.contender), (cell.dataset_fingerprint, campaign)
            )
            if fingerprint != cell.dataset_fingerprint and owner is not campaign:
                raise InputError(
                    f"{owner.root} and {campaign.root} ran {cell.workload} on different rows",
                    f"The fingerprints are {fingerprint} and {cell.dataset_fingerprint}.",
                    "Run `innobench clean` on both hosts, and then those shards again.",
                )
