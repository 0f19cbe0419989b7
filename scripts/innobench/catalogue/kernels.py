"""The kernels that a virtual machine can boot, each with its image and QEMU."""

import re
from collections.abc import Mapping
from pathlib import Path

from innobench.model.engine import Closure
from innobench.util.errors import InputError
from innobench.util.record import Record
from innobench.util.text import listing

DEFAULT = "6.12"


class GuestImage(Record):
    """The folder that modules/guest builds. `release` is what uname will say, and `qemu` is a version."""

    closure: Closure
    version: str
    release: str
    qemu: str
    board: str
    console: str

    @property
    def folder(self) -> Path:
        return Path(self.closure.path)


def is_kernel(name: str) -> bool:
    """Whether this name of a closure is a kernel's, and not an engine's."""
    return name.startswith("linux-")


def choose(request: str, pinned: Mapping[str, str]) -> str:
    """The series. `pinned` has the version of each, which may be asked for too."""
    wanted = re.sub(r"^(linux[- ]?|v)", "", request)
    for series, version in pinned.items():
        if wanted in (series, version):
            return series
    offered = (f"{series} (Linux {pinned[series]})" for series in sorted(pinned, key=lambda name: (len(name), name)))
    raise InputError(f"there is no kernel {request}", f"Choose from {listing(offered)}.")
