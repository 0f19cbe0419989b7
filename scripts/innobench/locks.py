"""Locks that the kernel releases when their holder dies, however it dies."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from innobench.errors import HostError, InputError


def try_lock(descriptor: int, *, shared: bool = False, wait: bool = False) -> bool:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    return True


@contextmanager
def folder_lock(folder: Path, *, shared: bool = False, wait: bool = False) -> Iterator[bool]:
    """Hold a lock on a folder, and tell whether it was free."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield try_lock(descriptor, shared=shared, wait=wait)
    finally:
        os.close(descriptor)


@contextmanager
def campaign_lock(root: Path) -> Iterator[None]:
    """Be the only writer of a result directory. The lock is on a file, since NFS cannot lock a folder."""
    root.mkdir(parents=True, exist_ok=True)
    with (root / ".lock").open("a") as stream:
        if not try_lock(stream.fileno()):
            raise InputError(f"another campaign is writing to {root}", "Let it end, or choose another --out.")
        yield


def is_being_written(root: Path) -> bool:
    with suppress(FileNotFoundError), (root / ".lock").open() as stream:
        return not try_lock(stream.fileno(), shared=True)
    return False


def open_for_all(path: Path) -> int:
    """Open a file that every user shares. Linux refuses O_CREAT on another user's file in /tmp, even to root."""
    while True:
        with suppress(FileNotFoundError):
            return os.open(path, os.O_RDWR | os.O_NOFOLLOW)
        with suppress(FileExistsError):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
            os.fchmod(descriptor, 0o666)
            return descriptor


@contextmanager
def host_lock(holder: str, say: Callable[[str], None]) -> Iterator[None]:
    """Wait until no other campaign measures on this host. A campaign whose server is on its own host holds it once."""
    path = Path(os.environ.get("INNOBENCH_HOST_LOCK") or "/tmp/innobench.lock")
    try:
        descriptor = open_for_all(path)
    except OSError as error:
        raise HostError(
            f"the host lock {path} cannot be opened: {error.strerror}",
            "Set INNOBENCH_HOST_LOCK to a file that every user of this host can write.",
        ) from None
    try:
        waiting_for = None
        while not try_lock(descriptor):
            other = "".join(filter(str.isprintable, os.pread(descriptor, 1000, 0).decode(errors="replace")))
            if other == holder:
                break
            if other != waiting_for:
                say(f"waiting for another campaign on this host, which would disturb this one: {other}")
                waiting_for = other
            time.sleep(0.2)
        else:
            os.ftruncate(descriptor, os.pwrite(descriptor, holder.encode(), 0))
        yield
    finally:
        os.close(descriptor)
