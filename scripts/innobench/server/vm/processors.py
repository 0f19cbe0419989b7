"""Which of this host's CPUs a guest runs on."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from innobench.server.host.topology import Cpu, read_topology
from innobench.util.errors import HostError
from innobench.util.text import count

# More need an interrupt controller that the guest does not have.
MOST = 255


class Processors(NamedTuple):
    """The host's CPU for each of the guest's, and how many of them in a row form one core."""

    numbers: list[int]
    threads: int

    @property
    def topology(self) -> list[Cpu]:
        """As the guest sees it."""
        return [Cpu(number, core=number - number % self.threads) for number in range(len(self.numbers))]


def offered() -> int:
    return min(len(os.sched_getaffinity(0)), MOST)


def among(topology: Sequence[Cpu], wanted: int) -> Processors:
    """Whole cores, one NUMA node after the other."""
    if wanted > len(topology):
        raise HostError(
            f"the virtual machine is to have {count(wanted, 'CPU')}, and this host offers {len(topology)}",
            "Lower --vm-cpus, or leave it out.",
        )
    chosen = sorted(topology, key=lambda cpu: (cpu.node, cpu.core, cpu.number))[:wanted]
    sizes = set(Counter(cpu.core for cpu in chosen).values())
    return Processors([cpu.number for cpu in chosen], sizes.pop() if len(sizes) == 1 else 1)


def choose(wanted: int) -> Processors:
    return among(read_topology(Path("/"), os.sched_getaffinity(0)), wanted)
