"""Noticing a full disk before it spoils a measurement."""

import re
import shutil
from pathlib import Path

from innobench.errors import HostError
from innobench.units import MIB, format_size

RESERVE = 32 * MIB
_FULL = re.compile(r"No space left on device|Disk (is )?full|(error number|errno:?|OS error:?) 28\b", re.IGNORECASE)


def free_bytes(path: Path) -> int:
    """Free space where `path` is, or will be."""
    return shutil.disk_usage(next(place for place in (path, *path.absolute().parents) if place.exists())).free


def full(path: Path) -> HostError:
    return HostError(
        f"the disk that holds {path} is full, with {format_size(free_bytes(path))} free",
        "Free some space (`innobench clean` removes snapshots), or choose another place with --data-dir or --out.",
    )


def check(path: Path, log: str = "") -> None:
    """Raise if the disk is nearly full, or if a server's log says that it was."""
    if free_bytes(path) < RESERVE or _FULL.search(log):
        raise full(path)
