"""Where innobench keeps what outlives one campaign."""

import os
import secrets
from pathlib import Path


def cache_dir() -> Path:
    """Snapshots, servers' data directories and garbage collector roots."""
    if chosen := os.environ.get("INNOBENCH_CACHE"):
        return Path(chosen).absolute()
    if os.geteuid() == 0:
        # The server runs as another user, who cannot pass through root's home directory.
        return Path("/var/cache/innobench")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "innobench"


def reports_cache() -> Path:
    """What `report` has worked out from the telemetry of large campaigns."""
    return cache_dir() / "reports"


def make_reachable(folder: Path) -> None:
    """Make a folder and its parents so that the server's user can pass through them, whatever the umask."""
    for step in (*reversed(folder.parents), folder):
        if not step.is_dir():
            step.mkdir(mode=0o755, exist_ok=True)
            step.chmod(0o755)


def replace_text(path: Path, text: str) -> None:
    """Write a file in one step, since another process may be reading it."""
    draft = path.with_name(f".innobench-{secrets.token_hex(6)}.draft")
    with draft.open("x", encoding="utf-8") as file:
        try:
            file.write(text)
            file.flush()
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
