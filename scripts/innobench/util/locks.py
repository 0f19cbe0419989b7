"""Locks that the kernel releases when their holder dies, however it dies."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from innobench.util.errors import HostError, InputError

LOCK = ".lock"
_LONGEST_HOLDER = 8192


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
    if (root / LOCK).is_symlink():
        raise InputError(f"{root / LOCK} is a link", "Remove it, or choose another --out.")
    with (root / LOCK).open("a") as stream:
        if not try_lock(stream.fileno()):
            raise InputError(f"another campaign is writing to {root}", "Let it end, or choose another --out.")
        yield


def is_being_written(root: Path) -> bool:
    with suppress(FileNotFoundError), (root / LOCK).open() as stream:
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
def _host_lock_file() -> Iterator[int]:
    path = Path(os.environ.get("INNOBENCH_HOST_LOCK") or "/tmp/innobench.lock")
    advice = "Set INNOBENCH_HOST_LOCK to a new file that every user of this host can write."
    try:
        descriptor = open_for_all(path)
    except OSError as error:
        raise HostError(f"the host lock {path} cannot be opened: {error.strerror}", advice) from None
    try:
        # A holder's name is one short line with no end, and is written over whatever the file holds.
        if len(content := os.pread(descriptor, _LONGEST_HOLDER + 1, 0)) > _LONGEST_HOLDER or {0, 10} & set(content):
            raise HostError(f"the host lock {path} holds what innobench did not write", advice)
        yield descriptor
    finally:
        os.close(descriptor)


def _one_line(holder: str) -> str:
    return "".join(filter(str.isprintable, holder))


def _holder(descriptor: int) -> str:
    return _one_line(os.pread(descriptor, _LONGEST_HOLDER, 0).decode(errors="replace"))


def _write_holder(descriptor: int, holder: str) -> None:
    os.ftruncate(descriptor, os.pwrite(descriptor, _one_line(holder).encode(), 0))


def this_process(work: str) -> str:
    """A holder's name, by which whoever waits can find it."""
    return f"{work}, process {os.getpid()}"


@contextmanager
def host_lock(holder: str, say: Callable[[str], None], *, shared: bool = False) -> Iterator[None]:
    """Wait until nothing else loads this host. A campaign whose server is on its own host holds it once.

    Work that measures nothing takes it `shared`. That waits only for measurements, and makes only those wait.
    """
    with _host_lock_file() as descriptor:
        waiting_for = None
        while not try_lock(descriptor, shared=shared):
            if (other := _holder(descriptor)) == _one_line(holder):
                break
            if other != waiting_for:
                say(f"waiting for another campaign on this host, or other work that must not run beside this: {other}")
                waiting_for = other
            time.sleep(0.2)
        else:
            _write_holder(descriptor, holder)
        yield


@contextmanager
def host_lock_if_free(holder: str) -> Iterator[str | None]:
    """Gives None with the lock held, or else the name of its holder."""
    with _host_lock_file() as descriptor:
        if free := try_lock(descriptor):
            _write_holder(descriptor, holder)
        yield None if free else _holder(descriptor)
