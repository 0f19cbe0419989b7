"""Garbage collector roots, which keep engines and tools in the store until `clean` lets them go."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from innobench.locks import folder_lock
from innobench.paths import cache_dir, make_reachable


@contextmanager
def holding_roots() -> Iterator[Path]:
    """The folder for roots, which `release_roots` leaves alone meanwhile."""
    make_reachable(folder := cache_dir() / "roots")
    with folder_lock(folder, shared=True, wait=True):
        yield folder


def release_roots() -> int:
    """Remove the roots unless they are in use, and return how many went."""
    folder = cache_dir() / "roots"
    if not folder.is_dir():
        return 0
    with folder_lock(folder) as unused:
        links = [path for path in folder.iterdir() if unused and path.is_symlink()]
        for link in links:
            link.unlink()
    return len(links)
