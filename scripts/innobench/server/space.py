"""Noticing a full disk before it spoils a measurement."""

import errno
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from innobench.util.errors import HostError
from innobench.util.units import MIB

RESERVE = 32 * MIB
DATA = "--data-dir"
_FULL = re.compile(r"No space left on device|Disk (is )?full|(error number|errno:?|OS error:?) 28\b", re.IGNORECASE)


def free_bytes(path: Path) -> int:
    """Free space where `path` is, or will be."""
    return shutil.disk_usage(next(place for place in (path, *path.absolute().parents) if place.exists())).free


def full(path: Path, option: str) -> HostError:
    """`option` is how the user chose that place."""
    snapshots = " (`innobench clean` removes snapshots)" if option == DATA else ""
    return HostError(
        f"the disk that holds {path} is full",
        f"Free some space there{snapshots}, or choose another place with {option}.",
    )


def check(path: Path, log: str = "", *, option: str = DATA) -> None:
    """Raise if the disk is nearly full, or if a server's log says that it was."""
    if free_bytes(path) < RESERVE or _FULL.search(log):
        raise full(path, option)


@contextmanager
def watching(path: Path, option: str = DATA) -> Iterator[None]:
    """For code that writes under `path`, and perhaps to temporary files. A failed write does not name its file."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        temporary = Path(tempfile.gettempdir())
        if free_bytes(temporary) < RESERVE <= free_bytes(path):
            raise full(temporary, "TMPDIR") from None
        raise full(path, option) from None
