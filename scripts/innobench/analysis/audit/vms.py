"""The virtual machines: whether each was what the plan said, and whether they were alike."""

from collections.abc import Iterator

from innobench.analysis.audit.evidence import by_contender, differ, spread
from innobench.analysis.audit.model import ASKED, Inequality, Reason
from innobench.model.host import Host
from innobench.model.vm import NO_MEASUREMENT, Vm
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size


def _departures(campaign: Campaign) -> Iterator[tuple[str, str]]:
    for start in campaign.starts.values():
        if (contender := campaign.contenders.get(start.contender)) and contender.vm:
            found = start.vm.departures(contender.vm) if start.vm else ["it did not report what it is"]
            yield from ((contender.id, departure) for departure in found)


def _unequal(
    campaign: Campaign, subject: str, values: dict[str, str], reason: Reason, why: str
) -> Iterator[Inequality]:
    if differ(values.items()):
        sentence = f"The {subject} was {spread(campaign, values)}. {why}".strip()
        yield Inequality(subject=subject, kind="isolation", reason=reason, values=values, sentence=sentence)


def _beside_the_host(campaign: Campaign, vms: dict[str, Vm]) -> Iterator[Inequality]:
    """A contender in no virtual machine has all of its host."""
    hosts = {cell.contender: host for cell in campaign.cells if (host := campaign.manifest.hosts.get(cell.host))}
    if hosts.keys() - vms.keys():
        machines: dict[str, Host | Vm] = {**hosts, **vms}
        cpus = {name: str(machine.cpus) for name, machine in machines.items() if machine.cpus}
        memory = {name: format_size(size) for name, machine in machines.items() if (size := machine.memory_bytes)}
        yield from _unequal(campaign, "number of CPUs", cpus, "asked", ASKED)
        yield from _unequal(campaign, "memory", memory, "asked", "A guest has less than its host. --vm-memory sets it.")


def compare_vms(campaign: Campaign) -> Iterator[Inequality]:
    if not (vms := {contender.id: contender.vm for contender in campaign.manifest.contenders if contender.vm}):
        return
    if wrong := by_contender(campaign, _departures(campaign)):
        sentence = f"A virtual machine was not the one that was planned: {spread(campaign, wrong)}."
        yield Inequality(subject="guest", kind="isolation", reason="unintended", values=wrong, sentence=sentence)
    kernels = by_contender(campaign, ((cell.contender, campaign.kernel_of(cell)) for cell in campaign.cells))
    yield from _unequal(campaign, "kernel", {name: text for name, text in kernels.items() if text}, "asked", ASKED)
    schedulers = ((start.contender, start.vm.io_scheduler) for start in campaign.starts.values() if start.vm)
    why = "Each kernel chooses its own."
    yield from _unequal(campaign, "guest's I/O scheduler", by_contender(campaign, schedulers), "asked", why)
    yield from _beside_the_host(campaign, vms)
    for subject, values in {
        "guest's number of CPUs": {name: str(vm.cpus) for name, vm in vms.items()},
        "guest's memory": {name: format_size(vm.memory_bytes) for name, vm in vms.items()},
        "guest's processor": {name: "emulated" if vm.emulated else "the host's" for name, vm in vms.items()},
    }.items():
        yield from _unequal(campaign, subject, values, "unintended", "")


def on_vms(campaign: Campaign) -> Iterator[str]:
    inside = (contender for contender in campaign.manifest.contenders if contender.vm)
    for vm, contenders in grouped(inside, lambda contender: contender.vm).items():
        assert vm
        emulated = f" It {NO_MEASUREMENT.removeprefix('it ')}." if vm.emulated else ""
        yield f"The virtual machine of {listing(contender.label for contender in contenders)}: {vm.in_words}.{emulated}"
