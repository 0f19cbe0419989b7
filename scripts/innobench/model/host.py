"""Where it is measured."""

from typing import Literal

from innobench.model.stored import HostFacts
from innobench.util.record import Record
from innobench.util.units import GIB, format_size


class Finding(Record):
    """One host check: what was seen and, if that is unfit for measuring, the command that fixes it."""

    check: str
    level: Literal["ok", "warn", "unknown"]
    state: str
    advice: str = ""


class Host(Record):
    """`hardware` is what should be alike on hosts that share a campaign, and `facts` is the rest."""

    name: str
    cpus: int | None = None
    memory_bytes: int | None = None
    hardware: dict[str, str] = {}
    facts: HostFacts = HostFacts()
    findings: list[Finding] = []

    @property
    def make(self) -> dict[str, str]:
        """`hardware`, or what an import knows of it. Memory is rounded, since equal machines report it unequally."""
        memory = format_size(round(self.memory_bytes / GIB) * GIB or self.memory_bytes) if self.memory_bytes else ""
        known = {"threads": str(self.cpus or ""), "memory": memory} | self.hardware
        return {name: value for name, value in known.items() if value}


class Link(Record):
    """The path between the client and a remote server."""

    client: str
    server: str
    round_trip_ms: float
    clock_offset_ms: float
