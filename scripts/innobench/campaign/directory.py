"""A result directory while a campaign fills it."""

import shutil
import stat
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from innobench.campaign.manifest import input_name
from innobench.errors import InputError
from innobench.results import checksums
from innobench.results.model import Cell, CellKey, Manifest
from innobench.results.reader import Campaign, open_campaign
from innobench.results.writer import PARTS, STAGING, Writer, to_json
from innobench.suite.schema import Suite

_ENDING_FILES = {"status-after.txt", "error-after.log", "pt-mysql-summary.txt"}
_ALWAYS_FINE = {".lock", "lost+found"}
_BEGINNINGS = {STAGING, "source", "inputs", "schema.json"}


def stored_campaign(root: Path) -> Campaign | None:
    """The campaign to continue. One that has measured nothing yet may be replaced."""
    if (root / "manifest.json").exists():
        campaign = open_campaign(root)
        if campaign.manifest.origin != "run":
            raise InputError(f"{root} holds imported results", "Choose another --out.")
        if campaign.cells and campaign.problems:
            raise InputError(f"{root} is damaged", *campaign.problems[:5], "Move those folders away to run them again.")
        return campaign if campaign.cells or any((root / part).exists() for part in PARTS) else None
    # Only a staging folder tells that source/ or inputs/ is the work of a campaign that was cut short.
    leftovers = _ALWAYS_FINE | (_BEGINNINGS if (root / STAGING).is_dir() else set())
    if root.exists() and (not root.is_dir() or {path.name for path in root.iterdir()} - leftovers):
        raise InputError(f"{root} is neither empty nor a campaign", "Choose another --out, so that nothing is lost.")
    return None


def _copy_source(source: Path, target: Path) -> None:
    """Keep what a NAR hash covers, which is links and the executable bit, and let the owner remove the copy."""
    shutil.copytree(source, target, symlinks=True, copy_function=shutil.copy)
    for path in (target, *target.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | stat.S_IWUSR)


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    """Only a file's own name counts, since the names may come from another host."""
    for name, text in files.items():
        (folder / Path(name).name).write_text(text, encoding="utf-8")


class Directory(Writer):
    """Knows which cells are there, and numbers starts and attempts so that none replaces another."""

    def __init__(self, root: Path, stored: Campaign | None) -> None:
        super().__init__(root)
        cells = stored.cells if stored else []
        self.statuses = {cell.id: "failed" if stored and cell.id in stored.failed else cell.status for cell in cells}
        self.fingerprints = {
            cell.workload: cell.dataset_fingerprint for cell in reversed(cells) if cell.dataset_fingerprint
        }
        self.faults = 0
        self._drop_half_made_endings()
        self._attempts = Counter(path.name.rpartition(".")[0] for path in root.glob("attempts/*"))

    def _drop_half_made_endings(self) -> None:
        """A kill can fall between adding a start's last files and listing their checksums."""
        for sums in self.root.glob(f"starts/*/{checksums.SUMS}"):
            for name in _ENDING_FILES - checksums.parse(sums.read_text(encoding="utf-8")).keys():
                (sums.parent / name).unlink(missing_ok=True)

    def begin(self, manifest: Manifest, suite: Suite, source: Path) -> None:
        """Lay down what reproduction rests on. The manifest comes last, so that one implies the rest."""
        for name in ("source", "inputs"):
            shutil.rmtree(self.root / name, ignore_errors=True)
        _copy_source(source, self.root / "source")
        suite.relocated(self._keep_input)
        self.write_manifest(manifest)
        self.seal()

    def _keep_input(self, path: Path) -> Path:
        (self.root / "inputs").mkdir(exist_ok=True)
        return Path(shutil.copyfile(path, self.root / input_name(path)))

    def next_start_id(self, stem: str) -> str:
        number = 1
        while (self.root / "starts" / f"{stem}_s{number}").exists():
            number += 1
        return f"{stem}_s{number}"

    def next_attempt(self, cell: CellKey) -> int:
        return self._attempts[cell.id] + 1

    def publish_cell(self, staged: Path, cell: Cell) -> Path:
        published = super().publish_cell(staged, cell)
        self.statuses[cell.id] = cell.status
        return published

    def publish_aside(self, staged: Path, cell: Cell, part: str) -> None:
        """Keep a failed attempt or a profile where nothing takes it for a measurement."""
        (staged / "cell.json").write_text(to_json(cell), encoding="utf-8")
        self.publish(staged, part, f"{cell.id}.{cell.attempt}" if part == "attempts" else cell.id)
        self._attempts[cell.id] += part == "attempts"

    def reopen_failed(self) -> None:
        """Make failed cells into attempts, so that they are run again."""
        for name in [name for name, status in self.statuses.items() if status == "failed"]:
            self._attempts[name] += 1
            (self.root / "attempts").mkdir(exist_ok=True)
            (self.root / "cells" / name).rename(self.root / "attempts" / f"{name}.{self._attempts[name]}")
            del self.statuses[name]
        if (self.root / checksums.SUMS).exists():
            self.seal()

    def has_summary(self, stem: str) -> bool:
        return any(self.root.glob(f"starts/{stem}_r*/pt-mysql-summary.txt"))
