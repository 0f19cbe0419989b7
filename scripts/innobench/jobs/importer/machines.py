"""The hardware of a host, from the report of pt-summary."""

import re
from pathlib import PurePosixPath

from innobench.jobs.importer.source import File
from innobench.model.host import Host
from innobench.model.stored import HostFacts
from innobench.util.text import printable
from innobench.util.units import parse_size, whole_gib

TITLE = "Percona Toolkit System Summary Report"
CONTAINER_NAME = re.compile("[0-9a-f]{12}")


class Machines:
    def __init__(self) -> None:
        self._found: list[tuple[File, Host]] = []
        self._used: set[str] = set()

    def offer(self, file: File, text: str) -> None:
        """A README may quote the reports of several hosts."""
        for report in text.split(TITLE)[1:]:
            if host := _host(report):
                self._found.append((file, host))
            else:
                file.damaged("left out: its pt-summary is cut off, or in an unknown layout")

    def of(self, log: PurePosixPath, name: str, *, may_guess: bool) -> Host | None:
        """The host of this name. A run that names none gets that of the nearest pt-summary, if it has only one."""
        hosts = [host for _, host in self._found if short_name(host.name) == short_name(name)]
        if not hosts and may_guess and (not name or CONTAINER_NAME.fullmatch(name)):
            places = ([host for file, host in self._found if file.name.parent == folder] for folder in log.parents)
            nearest = next(filter(None, places), [host for _, host in self._found])
            hosts = nearest if len({host.name for host in nearest}) == 1 else []
        self._used.update(host.name for host in hosts)
        return hosts[0].changed(name=name or hosts[0].name) if hosts else None

    def note_unused(self) -> None:
        for file, host in self._found:
            if host.name not in self._used:
                file.remark(f"the pt-summary of {host.name}, and no run is known to be from there")


def short_name(name: str) -> str:
    return name.split(".")[0].lower()


def _host(report: str) -> Host | None:
    lines = re.findall(r"^[ >]*(\w[\w ]{0,20}) \| +(.*\S)", report, re.MULTILINE)
    values = {name: printable(value)[:200] for name, value in reversed(lines)}
    counts = dict(re.findall(r"(\w+) = ([1-9]\d{0,4})\b", values.get("Processors", "")))
    total = re.fullmatch(r"\d{1,6}(?:\.\d)?[MGT]", values.get("Total", ""))
    memory = parse_size(total[0]) if total else None
    hardware = {
        "cpu": " ".join(re.sub(r"^\d+x", "", values.get("Models", "")).split()),
        "cores": counts.get("cores"),
        "threads": counts.get("virtual"),
        "memory": memory and whole_gib(memory),
    }
    if not any(hardware.values()):
        return None
    # pt-summary misses some hypervisors, so only one that it names is believed.
    virtual = not values.get("Virtualized", "No").startswith("No") or None
    facts = {"kernel": values.get("Kernel"), "os": values.get("Release"), "virtual": virtual}
    return Host(
        name=values.get("Hostname", "unnamed"),
        cpus=int(counts.get("virtual", 0)) or None,
        memory_bytes=memory,
        hardware={name: value for name, value in hardware.items() if value},
        facts=HostFacts.model_validate({name: value for name, value in facts.items() if value}),
    )
