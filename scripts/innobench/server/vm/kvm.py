"""Whether KVM works on this host. Only booting the real kernel shows that, since some hypervisors run lesser guests."""

import os
import select
import subprocess
import time
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.catalogue.kernels import GuestImage
from innobench.server.host.machine import Machine
from innobench.server.isolation.backend import Obstacle
from innobench.server.remote.ssh import last_lines
from innobench.server.vm import qemu
from innobench.util.units import MIB, switch

DEVICE = Path("/dev/kvm")
_BOOT_SECONDS = 15
_NESTED = "This host is itself a virtual machine. Turn on nested virtualization for it, or use a bare-metal host."
_BARE = "Turn on virtualization (VT-x, AMD-V or SVM) in the host's firmware."


def _is_virtual(machine: Machine) -> bool:
    return "hypervisor" in machine.fields("proc/cpuinfo").get("flags", "").split()


def lack(machine: Machine) -> Obstacle | None:
    """What is known without fetching anything. The cause of an obstacle follows "KVM" in a sentence."""
    if switch(os.environ.get("INNOBENCH_NO_KVM")):
        return Obstacle(cause="is turned off by INNOBENCH_NO_KVM", advice="Unset that variable.")
    device, flags = machine.root / DEVICE.relative_to("/"), machine.fields("proc/cpuinfo").get("flags", "").split()
    if not device.exists():
        if module := "kvm_intel" if "vmx" in flags else "kvm_amd" if "svm" in flags else "":
            in_a_container = "In a container, pass the device in, as with `--device /dev/kvm`."
            return Obstacle(cause=f"has no {DEVICE}", advice=in_a_container, command=f"sudo modprobe {module}")
        return Obstacle(cause=f"has no {DEVICE}", advice=_NESTED if _is_virtual(machine) else _BARE)
    if not os.access(device, os.R_OK | os.W_OK):
        advice = "Join the group that owns it, and log in again."
        return Obstacle(cause=f"denies you {DEVICE}", advice=advice, command='sudo usermod -aG kvm "$USER"')
    return None


def _console(process: subprocess.Popen[bytes]) -> str:
    """Until the guest has booted, or will not. QEMU reports a fault of KVM, and then waits for ever."""
    assert process.stdout
    text, deadline = "", time.monotonic() + _BOOT_SECONDS
    while qemu.BOOTED not in text and "KVM" not in text and (left := deadline - time.monotonic()) > 0:
        if not select.select([process.stdout], [], [], left)[0] or not (more := os.read(process.stdout.fileno(), 4096)):
            break
        text += more.decode(errors="replace")
    return text


def boots(catalogue: Catalogue, command: list[str]) -> tuple[bool, str]:
    """Whether the image came up, and what was printed."""
    with catalogue.spawner.spawn(command, stdout=subprocess.PIPE) as process:
        try:
            printed = _console(process)
        finally:
            process.kill()
    return qemu.BOOTED in printed, printed


def trial(catalogue: Catalogue, image: GuestImage, machine: Machine) -> Obstacle | None:
    booted, printed = boots(catalogue, qemu.booting(image, emulated=False, memory_bytes=256 * MIB))
    if booted:
        return None
    complaint = next((line for line in printed.splitlines() if "kvm" in line.lower()), last_lines(printed))
    return Obstacle(
        cause=f"is there, but did not boot Linux{'' if complaint else f' within {_BOOT_SECONDS} s'}",
        advice=_NESTED if _is_virtual(machine) else "Stop any other hypervisor, such as VirtualBox, and read `dmesg`.",
        output=" ".join(complaint.split()),
    )
