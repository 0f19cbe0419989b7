"""Writing a result directory so that a crash at any moment leaves each part either whole or absent."""

import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic.json_schema import models_json_schema

from innobench.model.cell import Cell, Start
from innobench.model.manifest import Manifest
from innobench.results import checksums
from innobench.results.layout import STAGING, TOP_FILES, TOP_FOLDERS, part_lists
from innobench.results.marks import refuse_link
from innobench.util.record import Record


def to_json(record: Record) -> str:
    return record.model_dump_json(indent=1, by_alias=True) + "\n"


def to_table(values: Mapping[str, str]) -> str:
    """Variables or status as the mysql client prints them in batch mode: name, tab, value."""
    return "".join(f"{name}\t{' '.join(value.splitlines())}\n" for name, value in values.items())


def top_digests(root: Path) -> dict[str, str]:
    """What the top checksum list holds."""
    files = [path for name in TOP_FILES if (path := root / name).is_file()]
    for folder in TOP_FOLDERS:
        files += checksums.files_under(root / folder)
    files += filter(Path.is_file, part_lists(root))
    return checksums.digests(root, files)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Writer:
    """`durable=False` skips fsync, for content that can be made again from its source.

    With `private`, only their owner can read the files of each part.
    """

    def __init__(self, root: Path, *, durable: bool = True, private: bool = False) -> None:
        self.root = root
        self._private = private
        self._sync = _sync if durable else lambda _path: None
        self._staging()

    def _staging(self) -> Path:
        refuse_link(folder := self.root / STAGING)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def write(self, name: str, text: str) -> None:
        """Replace one file atomically."""
        draft = self._staging() / "draft"
        draft.write_text(text, encoding="utf-8")
        with suppress(OSError):  # There may be no earlier file, or no modes on this file system.
            shutil.copymode(self.root / name, draft)
        self._sync(draft)
        self._sync(draft.replace(self.root / name).parent)

    def write_manifest(self, manifest: Manifest) -> None:
        _, schema = models_json_schema([(model, "validation") for model in (Manifest, Start, Cell)])
        self.write("schema.json", json.dumps(schema, indent=1, sort_keys=True) + "\n")
        self.write("manifest.json", to_json(manifest))

    def stage(self, name: str) -> Path:
        """An empty folder to fill and then publish."""
        folder = self._staging() / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def publish(self, staged: Path, part: str, name: str) -> Path:
        """Checksum a staged folder and move it into one of `PARTS`. An existing one is never replaced."""
        self.checksum(staged)
        target = self.root / part / name
        target.parent.mkdir(exist_ok=True)
        self._sync(staged.rename(target).parent)
        return target

    def checksum(self, folder: Path) -> None:
        files = [path for path in checksums.files_under(folder) if path.name != checksums.SUMS]
        checksums.write(folder, checksums.digests(folder, files))
        self._finish([*files, folder / checksums.SUMS])
        self._sync(folder)

    def _finish(self, files: list[Path]) -> None:
        for path in files:
            if self._private:
                path.chmod(0o600)
            self._sync(path)

    def publish_cell(self, staged: Path, cell: Cell) -> Path:
        (staged / "cell.json").write_text(to_json(cell), encoding="utf-8")
        return self.publish(staged, "cells", cell.id)

    def publish_start(self, staged: Path, start: Start) -> Path:
        (staged / "start.json").write_text(to_json(start), encoding="utf-8")
        return self.publish(staged, "starts", start.id)

    def amend(self, folder: Path, files: Mapping[str, str]) -> None:
        """Add files to a published folder. Those that it holds keep their bytes and their checksums."""
        sums = (folder / checksums.SUMS).read_text(encoding="utf-8")
        staged = self.stage("amendment")
        for name, text in files.items():
            (staged / name).write_text(text, encoding="utf-8")
        sums += checksums.as_text(checksums.digests(staged, (staged / name for name in files)))
        (staged / checksums.SUMS).write_text(sums, encoding="utf-8")
        self._finish(paths := [staged / name for name in (*files, checksums.SUMS)])
        for path in paths:
            path.replace(folder / path.name)
        self._sync(folder)

    def seal(self, listed: Mapping[str, str] | None = None) -> None:
        """End the writing with the top checksum list: that of the files as they are, unless one is given."""
        self.write(checksums.SUMS, checksums.as_text(top_digests(self.root) if listed is None else listed))
        shutil.rmtree(self.root / STAGING)
