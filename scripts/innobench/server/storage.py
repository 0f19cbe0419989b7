"""The data directory: snapshots that last, and server folders that do not."""

import hashlib
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from innobench.load.datasets.base import Loaded
from innobench.model.engine import Build
from innobench.results import marks
from innobench.results.checksums import digest
from innobench.results.targets import check_place
from innobench.server.copying import copy_tree, sync_tree
from innobench.server.datadir.selection import holds_a_server
from innobench.server.isolation.backend import NOBODY
from innobench.util.errors import HostError, InputError
from innobench.util.locks import folder_lock
from innobench.util.paths import is_dir, make_reachable
from innobench.util.processes import is_root

_RECORD = "snapshot.json"
# Beside the disk of a virtual machine: the names of the snapshots on it.
ON_THE_DISK = "snapshots.txt"
_SNAPSHOT_NAME = re.compile(r".+_[0-9a-f]{16}_[0-9a-f]{8}")


class Snapshot(Loaded):
    """A cleanly shut down data directory. `files` holds each file's size, and `checksum` covers all the rest."""

    dataset_bytes: int = 0
    load_seconds: float = 0
    files: dict[str, int] = {}
    checksum: str = ""


@dataclass
class Cleaned:
    """By path within the data directory: the size of what is `freed`, and why the rest is `left`."""

    freed: dict[str, int] = field(default_factory=dict)
    left: dict[str, str] = field(default_factory=dict)


def hand_over(path: Path) -> None:
    """Give a file to the user that servers run as."""
    if is_root():
        os.chown(path, NOBODY, NOBODY)


def sizes_under(folder: Path) -> dict[str, int]:
    return {str(path.relative_to(folder)): path.stat().st_size for path in sorted(folder.rglob("*")) if path.is_file()}


def _bytes_taken(folder: Path) -> int:
    """The disk of a virtual machine is mostly a hole."""
    files = (path.stat() for path in folder.rglob("*") if path.is_file())
    return sum(min(file.st_size, 512 * file.st_blocks) for file in files)


def _checksum(snapshot: Snapshot, data: Path) -> str:
    parts = [snapshot.fingerprint, snapshot.dataset_bytes, *((name, digest(data / name)) for name in sizes_under(data))]
    if findings := snapshot.model_dump(include=Loaded.model_fields.keys() - {"fingerprint"}, exclude_defaults=True):
        parts.append(findings)
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _stamps(place: Path) -> list[tuple[str, int, int]]:
    """These change with every write that goes through the file system."""
    return [(path.name, (found := path.stat()).st_size, found.st_ctime_ns) for path in sorted(place.rglob("*"))]


def _is_unmarked_snapshot(folder: Path) -> bool:
    """A snapshot without a mark is known by its name and its record, if it holds just what that lists."""
    with suppress(OSError, ValueError):
        if _SNAPSHOT_NAME.fullmatch(folder.name) and not folder.is_symlink():
            listed = Snapshot.model_validate_json((folder / _RECORD).read_bytes()).files
            return bool(listed) and sizes_under(folder).keys() <= {_RECORD, *(f"data/{name}" for name in listed)}
    return False


class Storage:
    """Snapshots and server folders share a file system, so that one becomes the other by rename or reflink."""

    def __init__(self, root: Path, say: Callable[[str], None] = lambda _message: None) -> None:
        if holds_a_server(root):
            raise InputError(
                f"{root} holds a server's files, and --data-dir is where innobench writes its own",
                f"Choose another --data-dir. To start from those files, use `innobench upgrade --datadir {root}`.",
            )
        self.root = root.absolute()
        self._say = say
        self._checked: dict[Path, list[tuple[str, int, int]]] = {}
        self._snapshots = self.root / "snapshots"
        self._servers = self.root / "servers"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep `clean` away, and remove what killed campaigns left."""
        for folder in (self._snapshots, self._servers):
            check_place(folder, "--data-dir")
            make_reachable(folder)
        with folder_lock(self._snapshots, shared=True) as free:
            if not free:
                raise HostError(f"{self.root} is being cleaned", "Let `innobench clean` end, then run again.")
            # A folder gets its mark only once it is locked, so one that is just being made is not taken for abandoned.
            for folder in filter(marks.is_marked, self._servers.glob("*")):
                with suppress(OSError), folder_lock(folder) as abandoned:
                    if abandoned:
                        marks.remove(folder)
            yield

    @contextmanager
    def server_folder(self, left: str = "") -> Iterator[Path]:
        """A private folder for one server: a new one, or the one of that name which a server has `left`.

        Its mode is all that guards the socket, where root needs no password.
        """
        folder = self._servers / (left or secrets.token_hex(6))
        folder.mkdir(mode=0o700, exist_ok=bool(left))
        with folder_lock(folder):
            try:
                marks.mark(folder)
                (folder / "tmp").mkdir(mode=0o700, exist_ok=bool(left))
                hand_over(folder / "tmp")
                hand_over(folder)
                yield folder
            finally:
                with suppress(OSError):
                    marks.remove(folder)

    def _place(self, name: str, build: Build) -> Path:
        return self._snapshots / f"{name}_{hashlib.sha256(build.closure.path.encode()).hexdigest()[:8]}"

    def names(self) -> list[str]:
        """Of the snapshots, with those on the disks of virtual machines."""
        own = {path.parent.name.rpartition("_")[0] for path in self._snapshots.glob(f"*/{_RECORD}")}
        return sorted(own.union(*(path.read_text().split() for path in self._snapshots.glob(f"*/{ON_THE_DISK}"))))

    def guest(self, name: str) -> Path:
        """The folder for the disk of a virtual machine. `clean` takes it for a snapshot."""
        return self._snapshots / f"guest-{name}"

    def prepared(self, digest: str) -> Path:
        """The folder for what a script's own prepare made. `clean` takes it for a snapshot."""
        return self._snapshots / f"prepared_{digest[:16]}"

    def received(self, digest: str) -> Path:
        """The folder for a file that another host has sent. It lives as long as the snapshots do."""
        return self._snapshots / f"input-{digest[:32]}"

    def has(self, name: str, build: Build) -> bool:
        return self._place(name, build).exists()

    def find(self, name: str, build: Build, *, read_again: bool = False) -> Snapshot | None:
        """A stored snapshot. One that is damaged is removed, so that it is loaded again.

        All of it is read the first time, whenever a file of it has been touched, and on request.
        """
        if not (place := self._place(name, build)).exists():
            return None
        with suppress(OSError, ValueError):
            snapshot, stamps = Snapshot.model_validate_json((place / _RECORD).read_bytes()), _stamps(place)
            if self._checked.get(place) == stamps and not read_again:
                return snapshot
            if snapshot.checksum == _checksum(snapshot, place / "data"):
                self._checked[place] = stamps
                return snapshot
        # Its name is a hash of what it was loaded from, so the folder is innobench's even if the mark is damaged.
        if place.is_symlink() or not place.is_dir():
            raise HostError(
                f"the snapshot {place} is damaged, and is a link or a file", "Move it away, then run again."
            )
        self._say(f"warning: the snapshot {place} is damaged, so it is loaded again")
        marks.remove(place)
        return None

    def keep(self, name: str, build: Build, folder: Path, snapshot: Snapshot) -> Snapshot:
        """Make the data in a server folder a snapshot, in one step."""
        draft = folder / "snapshot"
        draft.mkdir(mode=0o700)
        data = (folder / "data").rename(draft / "data")
        # Spare redo files hold nothing, and the server makes them again.
        for spare in data.glob("#innodb_redo/*_tmp"):
            spare.unlink()
        snapshot = snapshot.changed(files=sizes_under(data), checksum=_checksum(snapshot, data))
        (draft / _RECORD).write_text(snapshot.model_dump_json(), encoding="utf-8")
        marks.mark(draft, (place := self._place(name, build)).name)
        for path in draft.rglob("*"):
            if not path.is_symlink():
                path.chmod(0o700 if path.is_dir() else 0o600)
        sync_tree(draft)
        if not place.exists():
            self._checked[place] = _stamps(draft.rename(place))
        return snapshot

    def restore(self, name: str, build: Build, folder: Path, *, writes: bool = True) -> None:
        """A server that `writes` gets a real copy. With a reflink, the copying would be part of its measurement."""
        copy_tree(self._place(name, build) / "data", folder / "data", hand_over, reflink=not writes)

    def clean(self, *, dry_run: bool = False) -> Cleaned:
        """Remove every snapshot and leftover that is innobench's own."""
        cleaned = Cleaned()
        if not is_dir(self._snapshots):
            return cleaned
        with folder_lock(self._snapshots) as alone:
            if not alone:
                raise HostError(f"a campaign or a shell is using {self.root}", "Let it end, then clean again.")
            for folder in sorted([*self._snapshots.iterdir(), *self._servers.glob("*")]):
                name = str(folder.relative_to(self.root))
                if not (marks.is_marked(folder) or _is_unmarked_snapshot(folder)):
                    readable = folder.is_symlink() or os.access(folder, os.R_OK)
                    cleaned.left[name] = "innobench has not marked it as its own" if readable else "you cannot read it"
                    continue
                try:
                    size = _bytes_taken(folder)
                    if not dry_run:
                        with suppress(OSError):  # A full disk has no room for a mark.
                            marks.make_marked(folder)
                        marks.remove(folder)
                    cleaned.freed[name] = size
                except OSError as error:
                    cleaned.left[name] = f"it cannot be removed ({error.strerror})"
        return cleaned
