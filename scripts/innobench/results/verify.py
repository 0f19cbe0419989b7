"""Checking a result directory against its checksums. The directory may be unfinished, or a stranger's."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from innobench.results import checksums
from innobench.results.checksums import SUMS
from innobench.results.layout import (
    BINARY_CACHE,
    CAMPAIGN_NAMES,
    PARTS,
    STAGING,
    TOP_FILES,
    UNCHECKED,
    WITHHELD,
    holds_server_data,
)
from innobench.results.packed import folder_of
from innobench.results.private import private_among
from innobench.results.reader import open_campaign
from innobench.util.errors import Exit, InputError
from innobench.util.paths import exists
from innobench.util.text import first_lines

Kind = Literal["changed", "added", "removed"]
_LINE = re.compile(r"([0-9a-f]{64})  (.+)")


@dataclass(frozen=True, order=True)
class FileChange:
    path: str
    kind: Kind

    def __str__(self) -> str:
        return f"{self.kind:8}{self.path if self.path.isprintable() else ascii(self.path)}"


@dataclass
class Verification:
    """`digest` is that of the top checksum list, and so stands for every sealed file.

    `withheld` are the files with a user's data that an archive lacks on purpose.
    """

    sealed: bool
    digest: str | None
    checked: int = 0
    changes: list[FileChange] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)


def _walk(folder: Path, prefix: str = "") -> Iterator[tuple[str, bool]]:
    """Every entry that is not a folder, and whether it is a plain file. Links are never followed."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if not prefix and (entry.name in UNCHECKED or holds_server_data(Path(entry.path))):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(Path(entry.path), f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry.is_file(follow_symlinks=False)


def _listing_folder(name: str) -> str:
    """The folder whose checksum list covers a file. The top one is the empty string."""
    parts = name.split("/")
    if parts[0] in PARTS and len(parts) > 2:
        return f"{parts[0]}/{parts[1]}/"
    return f"{BINARY_CACHE}/" if parts[0] == BINARY_CACHE and len(parts) > 1 else ""


def _read_list(root: Path, folder: str) -> tuple[dict[str, str], bool]:
    """The digests by name from the campaign's root, and whether the list is well-formed."""
    lines = (root / folder / SUMS).read_text(encoding="utf-8", errors="replace").splitlines()
    matches = [_LINE.fullmatch(line) for line in lines]
    return {folder + match[2]: match[1] for match in matches if match}, bool(matches) and all(matches)


def _is_source_link(root: Path, name: str) -> bool:
    """A flake may hold links. They have no checksum, but the hash of the harness that is built from it covers them."""
    path = root / name
    if not (name.startswith("source/") and path.is_symlink()):
        return False
    return Path(os.path.realpath(path)).is_relative_to(root.resolve() / "source")


def _may_be_absent(root: Path, names: Collection[str]) -> set[str]:
    """The manifest says which files are private, so the notice in an archive cannot excuse any other."""
    with suppress(InputError):
        return private_among(open_campaign(root), names) if (root / WITHHELD).is_file() else set()
    return set()


def verify(given: Path, *, digest: str | None = None) -> Verification:
    """Only files found by walking the directory are opened, so a checksum list cannot point outside it.

    Only a sealed campaign has a `digest` to publish. So if one is given, the campaign must be sealed.
    """
    if digest is not None and not re.fullmatch(r"[0-9a-f]{64}", digest := digest.strip().lower()):
        raise InputError(
            f"{digest!r} is not a SHA-256 digest", "Give the 64 digits that `verify` printed for the author."
        )
    root = folder_of(given)
    if not any(exists(root / name) for name in ("manifest.json", SUMS)):
        raise InputError(
            f"{given} is not a result directory: it has neither manifest.json nor {SUMS}",
            "Give the directory that `run`, `merge`, `import` or `archive` filled.",
        )
    present = dict(_walk(root))
    top = present.get(SUMS, False)
    sealed = digest is not None or not (root / STAGING).exists()
    result = Verification(sealed, digest=checksums.digest(root / SUMS) if top else None)
    changes = {FileChange(SUMS, "changed")} if top and digest not in (None, result.digest) else set()
    expected: dict[str, str] = {}
    listed: set[str] = set()

    for folder in [*sorted(set(filter(None, map(_listing_folder, present)))), ""]:
        if present.get(folder + SUMS):
            digests, well_formed = _read_list(root, folder)
            expected |= digests
            listed.add(folder)
            if not well_formed:
                changes.add(FileChange(folder + SUMS, "changed"))
        elif folder or result.sealed:
            changes.add(FileChange(folder + SUMS, "removed"))

    if not result.sealed:
        # The writer was at work after it last sealed: it rewrites these, and moves failed cells to attempts/.
        retried = {name.split("/")[1].rpartition(".")[0] for name in listed if name.startswith("attempts/")}
        for name in (*TOP_FILES, *(f"cells/{cell}/{SUMS}" for cell in retried)):
            expected.pop(name, None)

    private = _may_be_absent(root, expected)
    for name, recorded in expected.items():
        if name not in present and name in private:
            result.withheld.append(name)
        elif name not in present:
            changes.add(FileChange(name, "removed"))
        elif not present[name] or checksums.digest(root / name) != recorded:
            changes.add(FileChange(name, "changed"))
        else:
            result.checked += 1

    for name in sorted(present.keys() - expected.keys() - {SUMS}):
        folder = _listing_folder(name)
        is_list = name == folder + SUMS
        if _is_source_link(root, name) or (is_list and (not result.sealed or not top or folder == f"{BINARY_CACHE}/")):
            continue
        if folder not in listed or (not result.sealed and name in TOP_FILES):
            result.unchecked.append(name)
        else:
            changes.add(FileChange(name, "added"))
    result.changes = sorted(changes)
    return result


class AlteredError(InputError):
    """Files differ from their checksums, which is a finding about the campaign and not a slip of the user."""

    exit_code = Exit.FINDING


def changes_to_results(root: Path) -> list[FileChange]:
    """Files that were put beside the results, such as a README, do not count, since nothing reads them."""
    changes = verify(root).changes
    return [change for change in changes if change.kind != "added" or change.path.split("/")[0] in CAMPAIGN_NAMES]


def require_intact(root: Path) -> None:
    """For commands that pass a campaign on, and would otherwise give altered files new checksums."""
    if changes := changes_to_results(root):
        fix = "Restore it from an intact copy. Damaged cells can also be measured again, with --retry-failed."
        if all(change.kind == "added" for change in changes):
            fix = "Move those files out of it."
        raise AlteredError(f"{root} does not match its checksums", *first_lines(changes, 10), fix)
