"""What a host is made of, and which system it runs."""

import platform
import re

from pydantic import JsonValue

from innobench.server.host.machine import Machine
from innobench.util.cpu_lists import format_list
from innobench.util.units import whole_gib


def _processor(machine: Machine) -> str | None:
    info = machine.fields("proc/cpuinfo")
    if "CPU part" in info and "model name" not in info:
        return f"implementer {info.get('CPU implementer')}, part {info['CPU part']}"
    return " ".join(info.get("model name", "").split()) or None


def _disk(machine: Machine) -> str | None:
    if machine.disk is None:
        return None
    return machine.text(machine.disk / "device/model") or re.sub(r"(?<=^[vs]d)\w+|-?\d.*", "", machine.disk.name)


def describe(machine: Machine) -> dict[str, str]:
    """Values that are equal on hosts of one make."""
    memory = machine.meminfo("MemTotal")
    parts = {
        "architecture": platform.machine(),
        "cpu": _processor(machine),
        "cores": len({cpu.core for cpu in machine.topology}),
        "threads": len(machine.topology),
        "numa_nodes": len({cpu.node for cpu in machine.topology}),
        "memory": memory and whole_gib(memory),
        "disk": _disk(machine),
        "file_system": machine.mount and machine.mount.file_system,
    }
    return {name: str(value) for name, value in parts.items() if value}


def identify(machine: Machine) -> dict[str, JsonValue]:
    system = re.search(r'^PRETTY_NAME="?([^"\n]*)', machine.text("etc/os-release") or "", re.MULTILINE)
    known = sorted((machine.root / "sys/devices/system/cpu/vulnerabilities").glob("*"))
    facts: dict[str, JsonValue] = {
        "kernel": machine.text("proc/sys/kernel/osrelease"),
        "os": system[1] if system else None,
        "virtual": "hypervisor" in machine.fields("proc/cpuinfo").get("flags", "").split(),
        "cpu_list": format_list(cpu.number for cpu in machine.topology),
        "mitigations": ", ".join(entry.name for entry in known if "Mitigation" in (machine.text(entry) or "")),
        "io_scheduler": machine.selected(machine.disk / "queue/scheduler") if machine.disk else None,
    }
    return {name: value for name, value in facts.items() if value is not None}


def in_words(hardware: dict[str, str]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in hardware.items())
