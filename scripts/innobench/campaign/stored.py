"""What a result directory holds before a run writes to it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from innobench.campaign import damage
from innobench.results.layout import CAMPAIGN_NAMES, DATA_MARK, PARTS, UNCHECKED, holds_server_data
from innobench.results.marks import foreign_entries, foreign_inputs
from innobench.results.reader import Campaign, open_campaign
from innobench.results.targets import check_file, check_place, is_campaign, is_page
from innobench.results.verify import changes_to_results
from innobench.util.errors import InputError
from innobench.util.paths import cache_dir, make_reachable

_ELSEWHERE = "Choose another --out, so that nothing is lost."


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
        if not holds_server_data(root / name):
            (root / name / DATA_MARK).touch()


def _is_in_the_way(root: Path, path: Path, data: Collection[str]) -> bool:
    return path.parent != root or (path.name not in data and not holds_server_data(path))


def stored_campaign(root: Path, data: Collection[str] = ()) -> Campaign | None:
    """The campaign to continue. One that has measured nothing yet may be replaced. `data` are its data folders."""
    check_place(root)
    if is_campaign(root) and (root / "manifest.json").exists():
        campaign = open_campaign(root)
        if campaign.manifest.origin != "run":
            raise InputError(f"{root} holds imported results", "Choose another --out.")
        check_file(root / "report.html", is_page)
        if any((root / part).exists() for part in PARTS):
            return campaign
        changed = (root / change.path for change in changes_to_results(root) if change.kind != "removed")
        if foreign := [*foreign_inputs(root), *(path for path in changed if path.is_relative_to(root / "source"))]:
            raise InputError(f"{root} cannot be begun again, since innobench did not write {foreign[0]}", _ELSEWHERE)
        return None
    if root.exists() and (not root.is_dir() or any(_is_in_the_way(root, path, data) for path in foreign_entries(root))):
        raise InputError(f"{root} is neither empty nor a campaign", _ELSEWHERE)
    return None


def check_out(out: Path, data_dir: Path | None) -> None:
    """Refuse what a run would refuse, for commands that have long work to do first. `data_dir` is on this host."""
    stored_campaign(out, data_folders(out, [cache_dir(), *filter(None, [data_dir])]))


def inspect(campaign: Campaign, source: Path) -> Stored:
    """Call it with the directory locked. `source` is this innobench's own."""
    found = damage.find(campaign)
    found.require_own_files(campaign.root, source)
    return Stored(campaign, found, damage.digests_as_written(campaign.root, found))
