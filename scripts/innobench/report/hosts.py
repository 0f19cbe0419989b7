"""The hosts of a study, and whether those that ran servers were alike."""

from innobench.analysis import differences
from innobench.model.host import Host
from innobench.report.study import Study
from innobench.util.grouping import grouped
from innobench.util.text import listing

_NAMES = {"cpu": "processor", "threads": "logical CPUs", "numa_nodes": "NUMA nodes"}


def _plain(name: str) -> str:
    return _NAMES.get(name, name.replace("_", " "))


def described(host: Host) -> dict[str, str]:
    facts = {**host.make, "os": host.facts.os, "kernel": host.facts.kernel}
    return {_plain(name): value for name, value in facts.items() if value}


def in_brief(study: Study) -> str:
    """One phrase for each make of host."""
    known = {name: host for source in study.sources for name, host in source.manifest.hosts.items()}
    makes = grouped(known.values(), _make)
    phrases = [
        f"{make or 'not recorded'} ({listing((host.name for host in hosts), 2)})"
        for make, hosts in list(makes.items())[:3]
    ]
    more = [f"{len(makes) - 3} more makes"] if len(makes) > 3 else []
    text = "; ".join([*phrases, *more]) or "not recorded"
    if not all(contender.can.watch for source in study.sources for contender in source.manifest.contenders):
        text += ". That of a server that already ran is unknown"
    return f"{text[0].upper()}{text[1:]}."


def _make(host: Host) -> str:
    make = host.make
    forms = {"cpu": "{}", "threads": "{} logical CPUs", "memory": "{} of memory"}
    parts = [form.format(make[name]) for name, form in forms.items() if name in make]
    return ", ".join([*parts, *(["virtual machine"] if host.facts.virtual else [])])


def unlike_hardware(study: Study) -> list[str]:
    """What differs among the server hosts, or among the client hosts. A client need not be like its server."""
    servers: list[Host] = []
    clients: list[Host] = []
    for source in study.sources:
        for name, host in sorted(source.manifest.hosts.items()):
            servers += [host] if any(cell.host == name for cell in source.valid) else []
            clients += [host] if any(cell.network and cell.client_host == name for cell in source.valid) else []
    return [_plain(name) for role in (servers, clients) for name in differences.unlike_hardware(role)]
