"""The data directory: snapshots that last, and server folders that do not."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from innobench.engine import Build, Record
from innobench.errors import HostError
from innobench.locks import folder_lock
from innobench.paths import make_reachable
from innobench.processes import is_root
from innobench.server.copying import copy_tree, sync_tree
from innobench.server.isolation.backend import NOBODY

_RECORD = "snapshot.json"


class Snapshot(Record):
    """A cleanly shut down data directory. `files` holds each file's size, by which damage is noticed."""

    fingerprint: str = ""
    dataset_bytes: int = 0
    load_seconds: float = 0
    files: dict[str, int] = {}


def hand_over(path: Path) -> None:
    """Give a file to the user that servers run as."""
    if is_root():
        os.chown(path, NOBODY, NOBODY)


def sizes_under(folder: Path) -> dict[str, int]:
    return {str(path.relative_to(folder)): path.stat().st_size for path in sorted(folder.rglob("*")) if path.is_file()}


class Storage:
    """Snapshots and server folders share a file system, so that one becomes the other by rename or reflink."""

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._snapshots = self.root / "snapshots"
        self._servers = self.root / "servers"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep `clean` away, and remove what killed campaigns left."""
        make_reachable(self._snapshots)
        make_reachable(self._servers)
        with folder_lock(self._snapshots, shared=True) as free:
            if not free:
                raise HostError(f"{self.root} is being cleaned", "Let `innobench clean` end, then run again.")
            # A folder gets its tmp only once it is locked, so one that is just being made is not taken for abandoned.
            for folder in (tmp.parent for tmp in self._servers.glob("*/tmp")):
                with suppress(FileNotFoundError), folder_lock(folder) as abandoned:
                    self._remove([folder] if abandoned else [])
            yield

    @contextmanager
    def server_folder(self) -> Iterator[Path]:
        """A private folder for one server. Its mode is all that guards the socket, where root needs no password."""
        folder = self._servers / secrets.token_hex(6)
        folder.mkdir(mode=0o700)
        try:
            with folder_lock(folder):
                (folder / "tmp").mkdir()
                hand_over(folder / "tmp")
                hand_over(folder)
                yield folder
        finally:
            self._remove([folder])

    def _place(self, name: str, build: Build) -> Path:
        return self._snapshots / f"{name}_{hashlib.sha256(build.closure.path.encode()).hexdigest()[:8]}"

    def names(self) -> list[str]:
        return sorted({path.parent.name.rpartition("_")[0] for path in self._snapshots.glob(f"*/{_RECORD}")})

    def find(self, name: str, build: Build) -> Snapshot | None:
        """A stored snapshot. One that is damaged is removed, so that it is loaded again."""
        place = self._place(name, build)
        try:
            snapshot = Snapshot.model_validate_json((place / _RECORD).read_bytes())
            if snapshot.files == sizes_under(place / "data"):
                return snapshot
        except (FileNotFoundError, ValueError):
            pass
        self._remove([place])
        return None

    def keep(self, name: str, build: Build, folder: Path, snapshot: Snapshot) -> Snapshot:
        """Make the data in a server folder a snapshot, in one step."""
        draft = folder / "snapshot"
        draft.mkdir(mode=0o700)
        data = (folder / "data").rename(draft / "data")
        # Spare redo files hold nothing, and the server makes them again.
        for spare in data.glob("#innodb_redo/*_tmp"):
            spare.unlink()
        snapshot = snapshot.model_copy(update={"files": sizes_under(data)})
        (draft / _RECORD).write_text(snapshot.model_dump_json(), encoding="utf-8")
        sync_tree(draft)
        if not self._place(name, build).exists():
            draft.rename(self._place(name, build))
        return snapshot

    def restore(self, name: str, build: Build, folder: Path) -> None:
        copy_tree(self._place(name, build) / "data", folder / "data", hand_over)

    def clean(self, *, dry_run: bool = False) -> dict[str, int]:
        """Remove every snapshot and leftover, and return the size of each."""
        if not self._snapshots.is_dir():
            return {}
        with folder_lock(self._snapshots) as alone:
            if not alone:
                raise HostError(f"a campaign or a shell is using {self.root}", "Let it end, then clean again.")
            found = sorted([*self._snapshots.iterdir(), *self._servers.glob("*")])
            sizes = {str(folder.relative_to(self.root)): sum(sizes_under(folder).values()) for folder in found}
            self._remove([] if dry_run else found)
            return sizes

    @staticmethod
    def _remove(folders: list[Path]) -> None:
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
