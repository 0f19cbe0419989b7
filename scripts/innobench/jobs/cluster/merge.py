"""Joining shards. A merge only ever adds to its target, so it can be repeated as more shards finish."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from innobench.analysis import differences
from innobench.jobs.cluster.agreement import require_one_campaign
from innobench.model.cell import CellKey
from innobench.model.host import Host
from innobench.model.manifest import Manifest
from innobench.results import checksums, marks
from innobench.results.layout import STAGING, TOP_FOLDERS, part_lists
from innobench.results.marks import foreign_entries
from innobench.results.reader import Campaign, open_campaign
from innobench.results.targets import check_place, is_campaign
from innobench.results.verify import require_intact
from innobench.results.writer import Writer
from innobench.server.copying import sync_tree
from innobench.util.errors import InputError
from innobench.util.locks import campaign_lock, is_being_written
from innobench.util.units import exact_size

# Folders by their place in the merged campaign, such as `cells/ID`.
Layout = dict[str, Path]


def _open(root: Path) -> Campaign:
    campaign = open_campaign(root)
    require_intact(root)
    _ = campaign.cells, campaign.starts  # Reading them is what finds the problems.
    if campaign.problems:
        raise InputError(f"{root} is damaged", *campaign.problems[:5], "Run that shard again in a new directory.")
    return campaign


def _identity(folder: Path) -> str:
    return checksums.digest(folder / checksums.SUMS)


def _lay_out(campaigns: Sequence[Campaign]) -> Layout:
    """A failed cell gives way to a later try, and is kept as an attempt. Between two measurements nobody may choose."""
    claims: dict[str, dict[str, Path]] = defaultdict(dict)
    for campaign in campaigns:
        for folder in (sums.parent for sums in part_lists(campaign.root)):
            claims[f"{folder.parent.name}/{folder.name}"].setdefault(_identity(folder), folder)
    failed = {
        part.root / "cells" / cell.id: cell for part in campaigns for cell in part.cells if cell.id in part.failed
    }
    kept = {identity for place, folders in claims.items() if place.startswith("attempts/") for identity in folders}
    layout: Layout = {}
    for place, folders in claims.items():
        *losers, winner = sorted(
            folders.values(), key=lambda f: (f not in failed, (f in failed and failed[f].began) or 0)
        )
        layout[place] = winner
        for loser in losers:
            if loser not in failed:
                raise InputError(
                    f"{place} was run twice: in {loser.parents[1]} and in {winner.parents[1]}",
                    "Shards must not overlap. Leave one out, or judge two whole campaigns with `compare`.",
                    "If a damaged cell was measured again since the last merge, merge into a new directory.",
                )
            if _identity(loser) not in kept:
                names = (f"attempts/{loser.name}.{number}" for number in range(1, len(claims) + len(layout) + 2))
                layout[next(name for name in names if name not in claims and name not in layout)] = loser
    return layout


def block_name(cell: CellKey) -> str:
    return f"{cell.workload}, {exact_size(cell.buffer_pool_bytes)} pool, repeat {cell.repeat}"


def missing_blocks(campaign: Campaign) -> list[str]:
    planned = Counter(map(block_name, campaign.manifest.planned))
    missing = Counter(map(block_name, campaign.missing))
    return [f"{block}: {count} of {planned[block]} cells" for block, count in missing.items()]


def warnings(campaigns: Sequence[Campaign]) -> list[str]:
    """What weakens the comparison without making the parts incompatible."""
    hosts: dict[str, set[str]] = defaultdict(set)
    namesakes: dict[str, list[Host]] = defaultdict(list)
    for campaign in campaigns:
        for cell in campaign.cells:
            hosts[block_name(cell)] |= {cell.host} - {""}
        for name, host in campaign.manifest.hosts.items():
            namesakes[name].append(host)
    return [
        *(
            f"The block {block} ran on {' and '.join(sorted(names))}, so its contenders may differ by host."
            for block, names in hosts.items()
            if len(names) > 1
        ),
        *(
            f"Hosts with different hardware are all named {name}, and only the first one's facts are kept."
            for name, hosts in namesakes.items()
            if differences.unlike_hardware(hosts)
        ),
    ]


def _join_manifests(campaigns: Sequence[Campaign]) -> Manifest:
    manifests = [campaign.manifest for campaign in campaigns]
    hosts = {name: host for manifest in reversed(manifests) for name, host in manifest.hosts.items()}
    notes = [*(note for manifest in manifests for note in manifest.notes), *warnings(campaigns)]
    return manifests[0].changed(
        shard=None,
        created=min(manifest.created for manifest in manifests),
        dataset_bytes=next(filter(None, (manifest.dataset_bytes for manifest in manifests)), None),
        hosts=dict(sorted(hosts.items())),
        links=list(dict.fromkeys(link for manifest in manifests for link in manifest.links)),
        notes=list(dict.fromkeys(notes)),
    )


def _copy(writer: Writer, source: Path, place: str) -> None:
    staged = writer.stage("copy")
    shutil.copytree(source, staged, symlinks=True, dirs_exist_ok=True)
    sync_tree(staged)
    (writer.root / place).parent.mkdir(exist_ok=True)
    staged.rename(writer.root / place)


def _check_target(out: Path, shards: Sequence[Path]) -> None:
    if inner := next((shard for shard in shards if out.resolve().is_relative_to(shard.resolve())), None):
        raise InputError(f"--out {out} lies in the shard {inner}", "Give the merged campaign a directory of its own.")
    check_place(out)
    if not out.exists() or (is_campaign(out) and (out / "manifest.json").exists()):
        return
    if not out.is_dir() or foreign_entries(out) or any((out / name).exists() for name in TOP_FOLDERS):
        raise InputError(f"{out} exists and is not a campaign", "Give --out a new or an empty directory.")


def merge(shards: Sequence[Path], out: Path) -> Campaign:
    """Nothing is written until every shard has been found intact and of one campaign."""
    if running := next(filter(is_being_written, shards), None):
        raise InputError(f"{running} is still running", "Let it end, or leave it out for now and merge again later.")
    _check_target(out, shards)
    campaigns = sorted(map(_open, shards), key=lambda campaign: campaign.manifest.shard or (0, 0))
    require_one_campaign(campaigns)
    _lay_out(campaigns)
    with campaign_lock(out):
        if (out / "manifest.json").exists():
            campaigns.insert(0, _open(out))
            require_one_campaign(campaigns[:2])
        layout = _lay_out(campaigns)
        manifest = _join_manifests(campaigns)
        marks.make_marked(out / STAGING)
        writer = Writer(out)
        writer.write_manifest(manifest)
        for folder in TOP_FOLDERS:
            if (campaigns[-1].root / folder).is_dir() and not (out / folder).exists():
                _copy(writer, campaigns[-1].root / folder, folder)
        # Attempts come first, so that a failed cell has its new home before it is replaced.
        for place, source in sorted(layout.items(), key=lambda item: not item[0].startswith("attempts/")):
            if source != out / place:
                if (out / place).exists():
                    (out / place).rename(writer.stage("replaced"))
                _copy(writer, source, place)
        writer.seal()
    return open_campaign(out)
