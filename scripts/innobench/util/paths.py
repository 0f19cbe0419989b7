"""Where innobench keeps what outlives one campaign, and small helpers for paths."""

import errno
import os
import re
import stat
from pathlib import Path

from innobench.util.processes import is_root


def cache_dir() -> Path:
    """Snapshots, servers' data directories and garbage collector roots."""
    if chosen := os.environ.get("INNOBENCH_CACHE"):
        return Path(chosen).absolute()
    if is_root():
        # The server runs as another user, who cannot pass through root's home directory.
        return Path("/var/cache/innobench")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "innobench"


def reports_cache() -> Path:
    """What `report` has worked out from the telemetry of large campaigns."""
    return cache_dir() / "reports"


def _mode(path: Path) -> int:
    """0 if nothing is there. Any other failure is raised.

    From Python 3.14 on, pathlib's own tests say False also where the user lacks the permission to look.
    """
    try:
        return path.stat().st_mode
    except ValueError:  # No file has a null character in its name.
        return 0
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
            raise
        return 0


def exists(path: Path) -> bool:
    return bool(_mode(path))


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode(path))


def is_dir(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def make_reachable(folder: Path) -> None:
    """Make a folder and its parents so that the server's user can pass through them, whatever the umask."""
    for step in (*reversed(folder.parents), folder):
        if not step.is_dir():
            step.mkdir(mode=0o755, exist_ok=True)
            step.chmod(0o755)


def natural_order(name: str) -> list[str]:
    """A sorting key under which run2 comes before run10."""
    return [piece.zfill(20) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", name)]
