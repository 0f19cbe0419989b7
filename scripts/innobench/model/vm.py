"""The virtual machine of a contender: what it was to be, and what it showed."""

from typing import Literal

from innobench.util.record import Record
from innobench.util.text import count
from innobench.util.units import format_size

VM = "vm"
# How the note on a contender that is left out goes on.
NO_KVM = "its virtual machine needs KVM"
NO_MEASUREMENT = "it ran under emulation, where timings are no measurement"


def closure_name(kernel: str) -> str:
    """That of a series' kernel, image and QEMU, among a campaign's closures."""
    return f"linux-{kernel}"


class Vm(Record):
    """`release` is the kernel's, as uname gives it. Without KVM it is `emulated`. `client` is where sysbench ran."""

    release: str
    qemu: str
    cpus: int
    memory_bytes: int
    emulated: bool
    file_system: str = "ext4"
    client: Literal["guest"] = "guest"

    @property
    def in_words(self) -> str:
        return (
            f"Linux {self.release} in QEMU {self.qemu} {'under emulation' if self.emulated else 'with KVM'}, "
            f"{count(self.cpus, 'CPU')}, {format_size(self.memory_bytes)} of memory, {self.file_system}, "
            f"sysbench in the {self.client}"
        )


class VmReport(Record):
    """What the guest said of itself when a server started. Its kernel keeps some memory that it does not report."""

    release: str
    cpus: int
    memory_bytes: int
    file_system: str
    io_scheduler: str = ""

    def departures(self, stated: Vm) -> list[str]:
        sizes = format_size(self.memory_bytes), format_size(stated.memory_bytes)
        parts = [
            ("kernel", self.release, stated.release, self.release == stated.release),
            ("number of CPUs", self.cpus, stated.cpus, self.cpus == stated.cpus),
            ("memory", *sizes, 0.85 * stated.memory_bytes <= self.memory_bytes <= stated.memory_bytes),
            ("file system", self.file_system, stated.file_system, self.file_system == stated.file_system),
        ]
        return [f"its {name} is {seen}, not {asked}" for name, seen, asked, agrees in parts if not agrees]
