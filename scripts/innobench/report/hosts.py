"""The hosts of a study, and whether those that ran servers were alike."""

from innobench import differences
from innobench.report.study import Study
from innobench.results.model import Host

_NAMES = {"cpu": "processor", "threads": "logical CPUs", "numa_nodes": "NUMA nodes"}


def _plain(name: str) -> str:
    return _NAMES.get(name, name.replace("_", " "))


def described(host: Host) -> dict[str, str]:
    facts = {**host.make, "os": host.facts.os, "kernel": host.facts.kernel}
    return {_plain(name): value for name, value in facts.items() if value}


def unlike_hardware(study: Study) -> list[str]:
    """What differs among the server hosts, or among the client hosts. A client need not be like its server."""
    servers: list[Host] = []
    clients: list[Host] = []
    for source in study.sources:
        for name, host in sorted(source.manifest.hosts.items()):
            servers += [host] if any(cell.host == name for cell in source.valid) else []
            clients += [host] if any(cell.network and cell.client_host == name for cell in source.valid) else []
    return [_plain(name) for role in (servers, clients) for name in differences.unlike_hardware(role)]
