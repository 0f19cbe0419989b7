"""Which CPUs share a core and which share a NUMA node, and the kernel's notation for lists of them."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

MOST_CPUS = 8192


@dataclass(frozen=True)
class Cpu:
    """One hardware thread. `core` is the lowest CPU number of its core, which is unique across sockets."""

    number: int
    core: int
    node: int = 0


def parse_list(text: str) -> list[int]:
    """CPU numbers from `0-3,8`."""
    numbers: set[int] = set()
    for item in text.split(","):
        if not (match := re.fullmatch(r"\s*(\d{1,4})\s*(?:-\s*(\d{1,4})\s*)?", item, re.ASCII)):
            raise ValueError(f"{text!r} is not a list of CPUs")
        first, last = int(match[1]), int(match[2] or match[1])
        if first > last or last >= MOST_CPUS:
            raise ValueError(f"{item.strip()} is not a range of CPUs")
        numbers.update(range(first, last + 1))
    return sorted(numbers)


def format_list(numbers: Iterable[int]) -> str:
    runs = itertools.groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    return ",".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def _read_list(path: Path) -> list[int]:
    try:
        return parse_list(path.read_text())
    except (OSError, ValueError):
        return []


def read_topology(root: Path, allowed: Iterable[int]) -> list[Cpu]:
    """The CPUs that this process may use. Without /sys, each counts as a core of its own on one node."""
    system = root / "sys/devices/system"
    nodes = {
        number: int(folder.name.removeprefix("node"))
        for folder in system.glob("node/node[0-9]*")
        for number in _read_list(folder / "cpulist")
    }
    return [
        Cpu(
            number,
            core=min(_read_list(system / f"cpu/cpu{number}/topology/thread_siblings_list"), default=number),
            node=nodes.get(number, 0),
        )
        for number in sorted(allowed)
    ]
