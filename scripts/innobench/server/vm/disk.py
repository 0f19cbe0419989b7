"""A guest's disk: one sparse file among the snapshots, which keeps the guest's own snapshots between campaigns."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from innobench.catalogue.kernels import GuestImage
from innobench.results import marks
from innobench.server import space
from innobench.server.copying import sync_file
from innobench.server.storage import ON_THE_DISK, Storage
from innobench.util.errors import HostError
from innobench.util.files import write_whole
from innobench.util.units import GIB

_LEAST_BYTES, _MOST_BYTES = 8 * GIB, 8192 * GIB
_FILE_SYSTEM = ("-q", "-text4", "-Tguest", "-Jsize=256", "-Eassume_storage_prezeroed=1")


class Disk:
    """It is as large as the file system that holds it, and takes room there only for what is on it."""

    def __init__(self, storage: Storage, image: GuestImage) -> None:
        self.folder = storage.guest(f"{image.version}-{image.folder.name[:8]}")
        self.path = self.folder / "disk.img"
        self._image = image

    def provide(self) -> None:
        space.check(self.folder)
        with space.watching(self.folder):
            marks.make_marked(self.folder)
            if not self.path.exists():
                self._make(self.folder / "draft.img")
        try:
            os.close(os.open(self.path, os.O_RDWR | os.O_DIRECT))
        except OSError as error:
            raise HostError(
                f"the disk of the virtual machine cannot bypass the host's cache in {self.folder}: {error.strerror}",
                "Choose a --data-dir on a file system with direct I/O, such as ext4 or XFS.",
            ) from None

    def note(self, snapshots: Iterable[str]) -> None:
        """So that a plan knows what is loaded, without a guest."""
        write_whole(self.folder / ON_THE_DISK, "".join(f"{name}\n" for name in snapshots))

    def discard(self) -> None:
        marks.remove(self.folder)

    def _make(self, draft: Path) -> None:
        size = min(max(shutil.disk_usage(self.folder).total // GIB * GIB, _LEAST_BYTES), _MOST_BYTES)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        os.truncate(draft, size)
        made = subprocess.run(
            [self._image.folder / "bin/mke2fs", *_FILE_SYSTEM, draft],
            env={"MKE2FS_CONFIG": str(self._image.folder / "mke2fs.conf")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if made.returncode:
            space.check(self.folder, made.stderr)
            raise HostError(f"no virtual disk can be made in {self.folder}", made.stderr, "Choose another --data-dir.")
        sync_file(draft)
        self.note([])
        draft.rename(self.path)
