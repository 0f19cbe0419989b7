"""Whether the kernel moves a buffer pool's pages while it is being measured."""

from innobench.server.host.checks.check import Advice, Check, State, write_command
from innobench.server.host.machine import Machine
from innobench.util.units import format_size


class HugePages(Check):
    name = "transparent huge pages"
    _SWITCH = "sys/kernel/mm/transparent_hugepage/enabled"

    def read(self, machine: Machine) -> State | None:
        mode = machine.selected(self._SWITCH)
        return {"transparent_huge_pages": mode} if mode else None

    def describe(self, state: State) -> str:
        return str(state["transparent_huge_pages"])

    def advise(self, state: State) -> Advice | None:
        if state["transparent_huge_pages"] != "always":
            return None
        why = "how much of a buffer pool gets huge pages differs from one start to the next"
        return Advice(why, write_command("never", self._SWITCH))


class Swap(Check):
    name = "swap"

    def read(self, machine: Machine) -> State | None:
        size = machine.meminfo("SwapTotal")
        return None if size is None else {"swap_bytes": size, "swappiness": machine.number("proc/sys/vm/swappiness")}

    def describe(self, state: State) -> str:
        size = state["swap_bytes"]
        return f"{format_size(size)}, swappiness {state['swappiness']}" if size else "none"

    def advise(self, state: State) -> Advice | None:
        if not state["swap_bytes"] or state["swappiness"] in (0, 1):
            return None
        return Advice("the kernel may swap out the buffer pool", "sudo sysctl -w vm.swappiness=1")


class Numa(Check):
    name = "numa"

    def read(self, machine: Machine) -> State | None:
        nodes = len({cpu.node for cpu in machine.topology})
        return {"numa_nodes": nodes, "numa_balancing": bool(machine.number("proc/sys/kernel/numa_balancing"))}

    def describe(self, state: State) -> str:
        if state["numa_nodes"] == 1:
            return "1 node"
        return f"{state['numa_nodes']} nodes, automatic balancing {'on' if state['numa_balancing'] else 'off'}"

    def advise(self, state: State) -> Advice | None:
        if state["numa_nodes"] == 1 or not state["numa_balancing"]:
            return None
        return Advice("pages migrate between nodes during a run", "sudo sysctl -w kernel.numa_balancing=0")
