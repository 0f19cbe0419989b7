"""Which CPUs share a core and which share a NUMA node."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from innobench.util.cpu_lists import parse_list


@dataclass(frozen=True)
class Cpu:
    """One hardware thread. `core` is the lowest CPU number of its core, which is unique across sockets."""

    number: int
    core: int
    node: int = 0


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
