"""Garbage collector roots, which keep engines and tools in the store until `clean` lets them go."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from innobench.catalogue.store import STORE
from innobench.model.families import FAMILIES
from innobench.util.locks import folder_lock
from innobench.util.paths import cache_dir, make_reachable

_NAME = re.compile(rf"innobench|(?:linux|{'|'.join(FAMILIES)})-\d.*")


@contextmanager
def holding_roots() -> Iterator[Path]:
    """The folder for roots, which `release_roots` leaves alone meanwhile."""
    make_reachable(folder := cache_dir() / "roots")
    with folder_lock(folder, shared=True, wait=True):
        yield folder


def is_root_link(path: Path) -> bool:
    return path.is_symlink() and path.readlink().parent == STORE


def _is_ours(path: Path) -> bool:
    """A root is named after innobench, after an engine or a kernel, or after the store path that it keeps."""
    return is_root_link(path) and (path.name == path.readlink().name or bool(_NAME.fullmatch(path.name)))


def release_roots() -> int:
    """Remove the roots unless they are in use, and return how many went."""
    folder = cache_dir() / "roots"
    if not folder.is_dir():
        return 0
    with folder_lock(folder) as unused:
        links = [path for path in folder.iterdir() if unused and _is_ours(path)]
        for link in links:
            link.unlink()
    return len(links)
