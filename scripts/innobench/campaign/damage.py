"""What has happened to a campaign's files since they were written. Nothing found here is ever sealed in."""

from dataclasses import dataclass, field
from pathlib import Path

from innobench.results import checksums
from innobench.results.checksums import SUMS
from innobench.results.layout import BINARY_CACHE, PARTS, STAGING
from innobench.results.reader import Campaign
from innobench.results.verify import AlteredError, FileChange, changes_to_results
from innobench.results.writer import top_digests
from innobench.util.grouping import grouped
from innobench.util.text import first_lines, first_names, printable

# No file has this digest. It keeps a folder in the list that was lost before it was ever listed.
_NEVER_LISTED = "0" * 64
ENDING_FILES = ("status-after.txt", "error-after.log", "pt-mysql-summary.txt")
NEXT_MANIFEST = "next-manifest.json"
_OWN = ""


@dataclass(frozen=True)
class Damage:
    """`changes` are by folder, such as `cells/ID`, with the campaign's own files under the empty name.

    `cells` has the cause for each cell that can no longer be trusted, by its id.
    """

    changes: dict[str, list[FileChange]] = field(default_factory=dict)
    cells: dict[str, str] = field(default_factory=dict)

    @property
    def lines(self) -> list[str]:
        return first_lines([change for changes in self.changes.values() for change in changes], 10)

    def require_own_files(self, root: Path, source: Path) -> None:
        """Cells can be measured again, but nothing can stand in for the record of what ran."""
        if changes := self.changes.get(_OWN):
            raise AlteredError(
                f"{root} does not match its checksums, so it cannot be continued",
                *first_lines(changes, 10),
                "Restore these files from a copy and remove those that were added, or choose another --out.",
                f"If this innobench began the campaign, {source} is a copy of its source/."
                if any(change.path.startswith("source/") for change in changes)
                else "",
            )


def _folder(root: Path, change: FileChange) -> str:
    part, name, rest = [*change.path.split("/", 2), "", ""][:3]
    in_its_place = (root / part / name).is_symlink() or (root / part / name).is_file()
    return f"{part}/{name}" if part in PARTS and rest and not in_its_place else _OWN


def _is_harmless(root: Path, change: FileChange) -> bool:
    parts = change.path.split("/")
    if parts[0] == BINARY_CACHE or change.kind != "added":
        return parts[0] == BINARY_CACHE
    # A kill can fall between adding a start's last files and listing their checksums.
    half_made = parts[0] == "starts" and parts[-1] in ENDING_FILES and (root / STAGING).exists()
    return half_made or (parts[0] in PARTS and len(parts) == 2)


def _has_its_manifest(root: Path) -> bool:
    """Also in a campaign that was killed, where `verify` cannot tell. The first release left no way to know."""
    coming = root / STAGING / NEXT_MANIFEST
    known = {checksums.read(root).get("manifest.json"), checksums.digest(coming) if coming.is_file() else None}
    return checksums.digest(root / "manifest.json") in known


def describe(changes: list[FileChange]) -> str:
    return printable(first_names([f"{change.path} was {change.kind}" for change in changes], 3))


def find(campaign: Campaign) -> Damage:
    root = campaign.root
    found = [change for change in changes_to_results(root) if not _is_harmless(root, change)]
    if not (root / SUMS).is_file():
        found = sorted({*found, FileChange(SUMS, "removed")})
    elif campaign.manifest.known_settings and not _has_its_manifest(root):
        found = sorted({*found, FileChange("manifest.json", "changed")})
    for start in {cell.start for cell in campaign.cells if cell.start}:
        if not (root / "starts" / start).is_dir():  # after a kill, the top list may not have it
            found = sorted({*found, FileChange(f"starts/{start}/{SUMS}", "removed")})
    changes = grouped(found, lambda change: _folder(root, change))
    cells = {
        cell.id: f"its server start is damaged: {describe(of_start)}"
        for cell in campaign.cells
        if (of_start := changes.get(f"starts/{cell.start}"))
    }
    for folder, of_folder in changes.items():
        if folder.startswith("cells/") and (root / folder).is_dir():
            cells[folder.removeprefix("cells/")] = f"it is damaged: {describe(of_folder)}"
    return Damage(changes, cells)


def digests_as_written(root: Path, damage: Damage) -> dict[str, str]:
    """The top checksum list to go on with. It gains what a killed run wrote, and keeps the old word on any damage."""
    listed, sealed = top_digests(root), checksums.read(root)
    for change in (change for changes in damage.changes.values() for change in changes):
        if change.path in sealed:
            listed[change.path] = sealed[change.path]
        elif change.kind == "removed" and change.path.endswith(SUMS):
            listed[change.path] = _NEVER_LISTED
        elif change.kind == "added":
            listed.pop(change.path, None)
    return listed
