"""What one of xdist's workers has made, the others need not make again."""

import fcntl
import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path


def new_folder():
    folder = Path(tempfile.mkdtemp(prefix="innobench-", dir="/var/tmp" if os.access("/var/tmp", os.W_OK) else None))
    folder.chmod(0o755)
    return folder


@contextmanager
def _turn(path):
    with path.with_name(f"{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def once(folder, make):
    """The first caller runs `make(folder)`, and the others wait for it. If that fails, the next one starts afresh."""
    with _turn(folder):
        if not (made := folder.with_name(f"{folder.name}.made")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            made.touch()
    return folder


def exchange_snapshots(ours, pool):
    """Each folder gets the snapshots that only the other has. As hard links, they outlast an `innobench clean`."""
    with _turn(pool):
        for source, target in ((ours, pool), (pool, ours)):
            for snapshot in (record.parent for record in source.glob("*/snapshot.json")):
                if not (target / snapshot.name).exists():
                    shutil.copytree(snapshot, target / snapshot.name, copy_function=os.link)
