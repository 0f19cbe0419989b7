"""What a machine is, and whether it is fit for measuring. Nothing here changes it."""

import os
import socket
from pathlib import Path

from innobench.model.host import Host
from innobench.model.stored import HostFacts
from innobench.server.host import cpus
from innobench.server.host.cgroups import available_memory, total_memory
from innobench.server.host.checks import CHECKS
from innobench.server.host.hardware import describe, identify
from innobench.server.host.machine import Machine

__all__ = ["cpus", "inspect", "name", "survey"]


def name() -> str:
    """Slurm's name for the node where there is one, since that is the name by which an operator finds it."""
    return os.environ.get("SLURMD_NODENAME") or socket.gethostname()


def survey(machine: Machine) -> Host:
    facts = {**identify(machine), "available_memory_bytes": available_memory(machine)}
    findings = []
    for title, check in CHECKS.items():
        result = check(machine)
        facts.update(result.facts)
        findings.append(result.finding(title))
    return Host(
        name=name(),
        cpus=len(machine.topology),
        memory_bytes=total_memory(machine),
        hardware=describe(machine),
        facts=HostFacts.model_validate(facts),
        findings=findings,
    )


def inspect(data_dir: Path, *, probe: bool = True) -> Host:
    """This host, with the disk under `data_dir`, which need not exist yet. An unknown fact is absent."""
    return survey(Machine(data_dir, probing=probe))
