"""Whether result directories are parts of one campaign."""

import shlex

from innobench.analysis import differences
from innobench.catalogue import commands
from innobench.results.layout import TOP_FOLDERS
from innobench.results.reader import Campaign
from innobench.util.errors import InputError
from innobench.util.grouping import grouped

_SAME_SUITE = "Run every shard with the same suite, options and seed."
_REFUSALS = {
    "suite": ("suites", _SAME_SUITE),
    "pin": ("pins", "Run every shard from the same checkout and package set."),
    "hash": ("builds", "Copy the programs from one host to the others, and run those shards again."),
    "isolation": ("contenders", "Give every shard the same --isolation, and virtual machines the same --vm-cpus."),
    "settings": ("contenders", _SAME_SUITE),
    "files": ("source or input files", "Run every shard from the same checkout, with the same files."),
    "plan": ("plans", _SAME_SUITE),
    "rows": ("rows", "Run `innobench clean` on both hosts, and then those shards again."),
}


def require_one_campaign(campaigns: list[Campaign]) -> None:
    if imported := next((campaign.root for campaign in campaigns if campaign.manifest.origin != "run"), None):
        raise InputError(
            f"{imported} was imported, so it is no shard", "To see it beside others, give them all to `report`."
        )
    for place, other in enumerate(campaigns[1:], 1):
        first = campaigns[0]
        _require_same_harness(first, other)
        found = differences.campaigns(first.manifest, other.manifest)
        for folder in TOP_FOLDERS:
            found += differences.files(first.root / folder, other.root / folder)
        _refuse(first, other, found + differences.plans(first.manifest.planned, other.manifest.planned))
        # A shard need not hold every workload, so the first alone cannot speak for the rows.
        for earlier in campaigns[:place]:
            _refuse(earlier, other, differences.rows(earlier.cells, other.cells))


def _require_same_harness(first: Campaign, second: Campaign) -> None:
    ours, theirs = (campaign.manifest.closures.get("innobench") for campaign in (first, second))
    if ours and theirs and ours.path != theirs.path and (environment := first.manifest.environment):
        program = commands.recorded_program(ours.path, environment.package_set, first.root / "source")
        raise InputError(
            f"{first.root} and {second.root} have different pins: they were run by different builds of innobench",
            f"Run the shard {second.root} again in a new directory, with the first one's innobench:",
            f"  {shlex.join([*program, 'run'])} ...",
        )


def _refuse(first: Campaign, second: Campaign, found: list[differences.Difference]) -> None:
    for kind, of_kind in grouped(found, lambda difference: difference.kind).items():
        subject, fix = _REFUSALS[kind]
        differences.refuse(
            of_kind, f"{first.root} and {second.root} have different {subject}", fix, wording="{} against {}"
        )
