"""What surrounded the servers: hosts, builds, isolation and data."""

import re
from collections.abc import Callable, Iterator
from operator import attrgetter

from innobench import differences
from innobench.analysis.audit.evidence import by_contender, differ, spread
from innobench.analysis.audit.model import Inequality
from innobench.results.model import Cell, Contender
from innobench.results.reader import Campaign

_ALLOCATOR = re.compile(r"(?:tc|je|mi)malloc")


def compare_context(campaign: Campaign) -> Iterator[Inequality]:
    yield from _hosts(campaign)
    yield from _datasets(campaign)
    contenders = campaign.manifest.contenders
    isolation = {contender.id: contender.isolation for contender in contenders if contender.isolation}
    if differ(isolation.items()):
        sentence = f"Isolation was {spread(campaign, isolation)}. The suite asks for this."
        yield Inequality(subject="isolation", kind="isolation", reason="asked", values=isolation, sentence=sentence)
    builds = {contender.id: _build(contender) for contender in contenders}
    if differ(builds.items()):
        sentence = (
            f"The builds differ: {spread(campaign, builds)}. "
            "Compiler, libraries and built-in defaults are compared along with the engines."
        )
        yield Inequality(subject="build", kind="build", reason="asked", values=builds, sentence=sentence)


def _build(contender: Contender) -> str:
    """The origin, with the compiler and the memory allocator where they are known."""
    # Where the compiler left no note, the C++ library that the server needs still tells one toolchain from another.
    traits = list(filter(None, [contender.build.get("compiler", "").removeprefix("not recorded; ")]))
    traits += _ALLOCATOR.findall(contender.build.get("libraries", ""))
    return contender.engine.origin + (f" ({', '.join(traits)})" if traits else "")


def _unequal_in_blocks(campaign: Campaign, read: Callable[[Cell], str]) -> dict[str, str]:
    """Values by contender, from the blocks within which they differ."""
    blocks: dict[object, list[tuple[str, str]]] = {}
    for cell in campaign.cells:
        if value := read(cell):
            blocks.setdefault(cell.block, []).append((cell.contender, value))
    return by_contender(campaign, (pair for pairs in blocks.values() if differ(pairs) for pair in pairs))


def _hosts(campaign: Campaign) -> Iterator[Inequality]:
    for subject, read in (("host", attrgetter("host")), ("client host", attrgetter("client_host"))):
        if values := _unequal_in_blocks(campaign, read):
            sentence = f"The {subject} was {spread(campaign, values)}, in cells that are compared with each other."
            yield Inequality(subject=subject, kind="host", reason="unintended", values=values, sentence=sentence)
            return
    scenarios: dict[str, set[str]] = {}
    for cell in campaign.cells:
        if cell.host:
            scenarios.setdefault(cell.scenario, set()).add(cell.host)
    if len(names := set().union(*scenarios.values())) < 2:
        return
    where = "; ".join(f"{scenario} on {', '.join(sorted(hosts))}" for scenario, hosts in sorted(scenarios.items()))
    known = [campaign.manifest.hosts[name] for name in names if name in campaign.manifest.hosts]
    unlike = sorted(differences.unlike_hardware(known))
    alike = campaign.manifest.origin == "run" and len(known) == len(names) and not unlike
    why = "A comparison across them is also one of hosts."
    if alike:
        why = "Their hardware is alike, and each block ran on one host."
    elif unlike:
        why = f"They differ in {', '.join(unlike)}. {why}"
    yield Inequality(
        subject="host",
        kind="host",
        reason="asked" if alike else "unintended",
        values=dict.fromkeys(campaign.contenders, where),
        sentence=f"The campaign ran on {len(names)} hosts: {where}. {why}",
    )


def _datasets(campaign: Campaign) -> Iterator[Inequality]:
    workloads: dict[str, list[tuple[str, str]]] = {}
    for cell in campaign.cells:
        if cell.dataset_fingerprint:
            workloads.setdefault(cell.workload, []).append((cell.contender, cell.dataset_fingerprint))
    unequal = [pair for pairs in workloads.values() if differ(pairs) for pair in pairs]
    if values := by_contender(campaign, unequal):
        sentence = f"The rows were not the same: the dataset's fingerprint was {spread(campaign, values)}."
        yield Inequality(subject="dataset", kind="dataset", reason="unintended", values=values, sentence=sentence)
