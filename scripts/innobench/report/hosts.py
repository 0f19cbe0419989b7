"""The hosts of a study, and whether those that ran servers were alike."""

from innobench.report.study import Study
from innobench.results.model import Host
from innobench.units import GIB, format_size

_NAMES = {"cpu": "processor", "threads": "logical CPUs", "numa_nodes": "NUMA nodes"}


def hardware(host: Host) -> dict[str, str]:
    """Memory is rounded, since equal machines report sizes that are a little apart."""
    memory = format_size(round(host.memory_bytes / GIB) * GIB or host.memory_bytes) if host.memory_bytes else ""
    known = {"threads": str(host.cpus or ""), "memory": memory} | host.hardware
    return {_NAMES.get(name, name.replace("_", " ")): value for name, value in known.items() if value}


def unlike_hardware(study: Study) -> list[str]:
    """What differs among the server hosts, or among the client hosts. A client need not be like its server."""
    unlike: list[str] = []
    for role in ("host", "client_host"):
        machines = [
            hardware(source.manifest.hosts[name])
            for source in study.sources
            for name in sorted({getattr(cell, role) for cell in source.valid if _counts(role, cell.scenario)})
            if name in source.manifest.hosts
        ]
        facts = dict.fromkeys(fact for machine in machines for fact in machine)
        unlike += [fact for fact in facts if len({machine[fact] for machine in machines if fact in machine}) > 1]
    return unlike


def _counts(role: str, scenario: str) -> bool:
    return role == "host" or scenario.endswith("network")
