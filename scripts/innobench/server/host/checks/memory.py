"""Whether the kernel moves a buffer pool's pages while it is being measured."""

from innobench.server.host.checks.result import NOT_SHOWN, Result, write_command
from innobench.server.host.machine import Machine
from innobench.util.units import format_size

_HUGE_PAGES = "sys/kernel/mm/transparent_hugepage/enabled"


def huge_pages(machine: Machine) -> Result:
    if not (mode := machine.selected(_HUGE_PAGES)):
        return NOT_SHOWN
    return Result(mode, {"transparent_huge_pages": mode}).warn_if(
        mode == "always",
        "how much of a buffer pool gets huge pages differs from one start to the next",
        write_command("never", _HUGE_PAGES),
    )


def swap(machine: Machine) -> Result:
    if (size := machine.meminfo("SwapTotal")) is None:
        return NOT_SHOWN
    swappiness = machine.sysctl("vm.swappiness")
    state = f"{format_size(size)}, swappiness {swappiness}" if size else "none"
    return Result(state, {"swap_bytes": size, "swappiness": swappiness}).warn_if(
        size > 0 and swappiness not in (0, 1),
        "the kernel may swap out the buffer pool",
        "sudo sysctl -w vm.swappiness=1",
    )


def numa(machine: Machine) -> Result:
    nodes, balancing = len({cpu.node for cpu in machine.topology}), bool(machine.sysctl("kernel.numa_balancing"))
    state = "1 node" if nodes == 1 else f"{nodes} nodes, automatic balancing {'on' if balancing else 'off'}"
    return Result(state, {"numa_nodes": nodes, "numa_balancing": balancing}).warn_if(
        nodes > 1 and balancing, "pages migrate between nodes during a run", "sudo sysctl -w kernel.numa_balancing=0"
    )
