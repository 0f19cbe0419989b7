"""What a result directory holds before a run writes to it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from innobench.campaign import damage
from innobench.errors import InputError
from innobench.paths import make_reachable
from innobench.results.reader import Campaign, open_campaign
from innobench.results.verify import CAMPAIGN_NAMES, DATA_MARK, UNCHECKED, holds_server_data
from innobench.results.writer import OWN_FOLDERS, PARTS, STAGING

_ALWAYS_FINE = {".lock", "lost+found"}
_BEGINNINGS = {STAGING, *OWN_FOLDERS, "schema.json"}


@dataclass(frozen=True)
class Stored:
    """A campaign that is being continued, as it was found. `digests` is its top checksum list."""

    campaign: Campaign
    damage: damage.Damage
    digests: dict[str, str]


def data_folders(root: Path, places: Iterable[Path]) -> set[str]:
    """The entries of a result directory under which these places for servers' data lie."""
    names = set()
    for place in (place for place in places if place.resolve().is_relative_to(root.resolve())):
        name, *_ = place.resolve().relative_to(root.resolve()).parts or ("",)
        if name in ("", *CAMPAIGN_NAMES, *UNCHECKED):
            raise InputError(
                f"the servers' data in {place} would mix with the results in {root}",
                f"Give it a folder of its own, such as --data-dir {root / 'data'}",
            )
        names.add(name)
    return names


def mark_data_folders(root: Path, names: Iterable[str]) -> None:
    for name in names:
        make_reachable(root.absolute() / name)
        (root / name / DATA_MARK).touch()


def stored_campaign(root: Path, data: Iterable[str] = ()) -> Campaign | None:
    """The campaign to continue. One that has measured nothing yet may be replaced. `data` are its data folders."""
    if (root / "manifest.json").exists():
        campaign = open_campaign(root)
        if campaign.manifest.origin != "run":
            raise InputError(f"{root} holds imported results", "Choose another --out.")
        return campaign if any((root / part).exists() for part in PARTS) else None
    # Only a staging folder tells that source/ or inputs/ is the work of a campaign that was cut short.
    fine = {*_ALWAYS_FINE, *data, *(_BEGINNINGS if (root / STAGING).is_dir() else ())}
    if root.exists() and (
        not root.is_dir() or any(path.name not in fine and not holds_server_data(path) for path in root.iterdir())
    ):
        raise InputError(f"{root} is neither empty nor a campaign", "Choose another --out, so that nothing is lost.")
    return None


def inspect(campaign: Campaign, source: Path) -> Stored:
    """Call it with the directory locked. `source` is this innobench's own."""
    found = damage.find(campaign)
    found.require_own_files(campaign.root, source)
    return Stored(campaign, found, damage.digests_as_written(campaign.root, found))
