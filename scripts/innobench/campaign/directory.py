"""A result directory while a campaign fills it."""

import shutil
import stat
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from innobench.campaign import inputs
from innobench.campaign.damage import ENDING_FILES, NEXT_MANIFEST, Damage, describe
from innobench.campaign.stored import Stored
from innobench.model.cell import Cell, CellKey
from innobench.model.manifest import Manifest
from innobench.results import checksums
from innobench.results.checksums import SUMS
from innobench.results.layout import STAGING, TOP_FILES
from innobench.results.marks import is_input_copy
from innobench.results.writer import Writer, to_json, top_digests
from innobench.suite.schema import Suite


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
    """Knows which cells are there, and numbers starts and attempts so that none replaces another.

    It notes each digest when it writes the file, and seals with those. So a later change is never sealed in.
    """

    def __init__(self, root: Path, stored: Stored | None, *, private: bool = False) -> None:
        super().__init__(root, private=private)
        self.statuses: dict[str, str] = {}
        self.fingerprints: dict[str, str] = {}
        self.faults = 0
        self._damage = stored.damage if stored else Damage()
        self._listed = dict(stored.digests) if stored else {}
        self._attempts: Counter[str] = Counter()
        if stored:
            self._take_over(stored)

    def _take_over(self, stored: Stored) -> None:
        campaign = stored.campaign
        whole = [cell for cell in campaign.cells if cell.id not in stored.damage.cells]
        self.statuses = {cell.id: "failed" if cell.id in campaign.failed else cell.status for cell in whole}
        # A folder whose cell.json cannot be read is no cell of the campaign's, but it takes that cell's place.
        taken = {*stored.damage.cells, *(path.parent.name for path in self.root.glob("cells/*/*"))}
        self.statuses |= dict.fromkeys(sorted(taken - self.statuses.keys()), "failed")
        self.fingerprints = {
            cell.workload: cell.dataset_fingerprint for cell in reversed(whole) if cell.dataset_fingerprint
        }
        for path in self.root.glob("attempts/*"):
            name, _, number = path.name.rpartition(".")
            self._attempts[name] = max(self._attempts[name], int(number) if number.isdecimal() else 0)
        for folder in (sums.parent for sums in self.root.glob(f"starts/*/{SUMS}")):
            if f"starts/{folder.name}" not in stored.damage.changes:
                for name in set(ENDING_FILES) - checksums.read(folder).keys():
                    (folder / name).unlink(missing_ok=True)

    def begin(self, manifest: Manifest, suite: Suite, source: Path) -> None:
        """Lay down what reproduction rests on. The manifest comes last, so that one implies the rest."""
        shutil.rmtree(self.root / "source", ignore_errors=True)
        _copy_source(source, self.root / "source")
        for path in set(self.root.absolute().glob("inputs/*")) - set(suite.files()):
            if is_input_copy(path):
                path.unlink()
        inputs.require_unchanged(suite.files())
        self._listed = top_digests(self.root)
        self.write_manifest(manifest)

    def write_manifest(self, manifest: Manifest) -> None:
        """It is sealed at once, so call it when nothing is staged. Until then a copy vouches for it."""
        self.write(f"{STAGING}/{NEXT_MANIFEST}", to_json(manifest))
        try:
            super().write_manifest(manifest)
        finally:
            self._note(*(self.root / name for name in TOP_FILES))
        self.seal()

    def publish(self, staged: Path, part: str, name: str) -> Path:
        try:
            return super().publish(staged, part, name)
        finally:
            if not staged.exists():
                self._note(self.root / part / name / SUMS)

    def amend(self, folder: Path, files: Mapping[str, str]) -> None:
        try:
            super().amend(folder, files)
        finally:
            self._note(folder / SUMS)

    def seal(self, listed: Mapping[str, str] | None = None) -> None:
        super().seal(listed or dict(sorted(self._listed.items())))

    def _note(self, *paths: Path) -> None:
        """Call it however the writing ended, since Ctrl-C may come just after a file has moved into place."""
        self._listed |= checksums.digests(self.root, filter(Path.is_file, paths))

    def next_start_id(self, stem: str) -> str:
        number = 1
        while (name := f"{stem}_s{number}") in self._attempts or self._has_had(f"starts/{name}"):
            number += 1
        return name

    def _has_had(self, folder: str) -> bool:
        return (self.root / folder).exists() or f"{folder}/{SUMS}" in self._listed

    def next_attempt(self, cell: CellKey) -> int:
        return self._attempts[cell.id] + 1

    def publish_cell(self, staged: Path, cell: Cell) -> Path:
        published = super().publish_cell(staged, cell)
        self.statuses[cell.id] = cell.status
        return published

    def publish_extra(self, staged: Path, cell: Cell, part: str) -> None:
        """Keep a failed attempt or a profile where nothing takes it for a measurement."""
        (staged / "cell.json").write_text(to_json(cell), encoding="utf-8")
        self.publish(staged, part, f"{cell.id}.{cell.attempt}" if part == "attempts" else cell.id)
        self._attempts[cell.id] += part == "attempts"

    def reopen(self, *, failed: bool) -> list[str]:
        """Make room to run again what was removed and, if asked, what failed or is damaged.

        Returns a note for the manifest on each loss that the checksums will no longer show.
        """
        notes = []
        for folder in self._damage.changes:
            there = (self.root / folder).is_dir()
            if failed and there:
                notes.append(f"{folder} was found damaged, and is kept in {self._keep_damaged(folder)}.")
            elif not there and (failed or folder.startswith(("cells/", "profiles/"))):
                self._listed.pop(f"{folder}/{SUMS}", None)
                notes.append(f"{folder} was removed before the campaign was continued.")
        self.withdraw([name for name, status in self.statuses.items() if failed and status == "failed"])
        return notes

    def reopen_partners(self, levels: Iterable[list[CellKey]]) -> list[str]:
        """The cells of each level are measured together. So where one is to be run, make room to run them all again."""
        notes = []
        for level in levels:
            if missing := next((key.id for key in level if key.id not in self.statuses), None):
                for name in (key.id for key in level if self.statuses.get(key.id) == "ok"):
                    self._note((kept := self._set_aside(f"cells/{name}")) / SUMS)
                    del self.statuses[name]
                    notes.append(
                        f"cells/{name} had to take turns with {missing} again, and is kept in attempts/{kept.name}."
                    )
        return notes

    def withdraw(self, cells: Iterable[str]) -> None:
        """Make room to run these cells again. Those that are there become attempts."""
        for name in cells:
            if self.statuses.pop(name, None) and (self.root / "cells" / name).exists():
                self._note(self._set_aside(f"cells/{name}") / SUMS)

    def cell_text(self, cell: CellKey, name: str) -> str | None:
        path = self.root / "cells" / cell.id / name
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else None

    def _set_aside(self, folder: str) -> Path:
        self._listed.pop(f"{folder}/{SUMS}", None)
        part, name = folder.split("/")
        if part == "attempts":
            return self.root / folder
        self._attempts[name] += 1
        (self.root / "attempts").mkdir(exist_ok=True)
        return (self.root / folder).rename(self.root / "attempts" / f"{name}.{self._attempts[name]}")

    def _keep_damaged(self, folder: str) -> str:
        """What is left of it becomes an attempt, which says what had happened."""
        kept = self._set_aside(folder)
        for path in sorted(kept.rglob("*"), reverse=True):  # a checksum list can hold neither links nor odd names
            if path.is_symlink():
                path.unlink()
            elif not path.name.isprintable():
                path.rename(path.with_name(ascii(path.name)[1:-1].replace("\\", "%")))
        changes = self._damage.changes[folder]
        write_files(kept, {"damage.txt": "".join(f"{describe([change])}\n" for change in changes)})
        self.checksum(kept)
        self._note(kept / SUMS)
        return f"attempts/{kept.name}"

    def has_summary(self, stem: str) -> bool:
        return any(self.root.glob(f"starts/{stem}_r*/pt-mysql-summary.txt"))
