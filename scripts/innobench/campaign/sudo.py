"""Results that root writes for someone who used sudo."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from innobench.processes import is_root


@contextmanager
def giving_back(out: Path) -> Iterator[None]:
    """Leave a campaign in that user's own folder to them. Otherwise their next run could not write to results/."""
    folders = [out.resolve(), *out.resolve().parents]
    made = [folder for folder in folders if not os.path.exists(folder)]  # noqa: PTH110 (it never raises)
    owner = folders[len(made)].stat()
    theirs = is_root() and os.environ.get("SUDO_UID") == str(owner.st_uid)
    try:
        yield
    finally:
        if theirs:
            for path in [*made, *(out.rglob("*") if (out / "manifest.json").exists() else ())]:
                with suppress(OSError):
                    os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
