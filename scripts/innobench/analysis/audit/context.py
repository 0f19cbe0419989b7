"""What surrounded the servers: hosts, builds, isolation and data."""

from collections.abc import Iterator
from operator import attrgetter

from innobench.analysis.audit.evidence import by_contender, differ, spread
from innobench.analysis.audit.model import ASKED, Inequality, Reason
from innobench.analysis.differences import build_of, unlike_hardware
from innobench.model.cell import Cell
from innobench.model.contender import Contender
from innobench.results.reader import Campaign
from innobench.util.grouping import grouped


def compare_context(campaign: Campaign) -> Iterator[Inequality]:
    yield from _hosts(campaign)
    yield from _datasets(campaign)
    contenders = [contender for contender in campaign.manifest.contenders if contender.can.rebuild]
    isolation = {contender.id: contender.isolation for contender in contenders if contender.isolation}
    if differ(isolation.items()):
        sentence = f"Isolation was {spread(campaign, isolation)}. {ASKED}"
        yield Inequality(subject="isolation", kind="isolation", reason="asked", values=isolation, sentence=sentence)
    yield from _builds(campaign, contenders)


def _asks_for_builds(contenders: list[Contender]) -> bool:
    """Only by naming them does a suite get one release from two origins. All its releases must also share a build."""
    releases = grouped(contenders, lambda contender: (contender.engine.family, contender.engine.version)).values()
    origins = (grouped(release, lambda contender: contender.engine.origin).values() for release in releases)
    if any(len(set(map(build_of, of_origin))) > 1 for of_release in origins for of_origin in of_release):
        return False
    return bool(set.intersection(*(set(map(build_of, release)) for release in releases)))


def _builds(campaign: Campaign, contenders: list[Contender]) -> Iterator[Inequality]:
    builds = {contender.id: build_of(contender) for contender in contenders}
    if not differ(builds.items()):
        return
    sentence = (
        f"The builds differ: {spread(campaign, builds)}. "
        "Compiler, libraries and built-in defaults are compared along with the engines. "
    )
    if _asks_for_builds(contenders):
        reason: Reason = "asked"
        sentence += ASKED
    else:
        reason = "builds"
        sentence += "The suite does not ask for this. --builds source compiles every contender with one toolchain."
    yield Inequality(subject="build", kind="build", reason=reason, values=builds, sentence=sentence)


def _unequal(campaign: Campaign, cells: list[Cell], fact: str, within: str) -> dict[str, str]:
    """A field of the cells by contender, from the blocks or workloads within which it differs."""
    groups = grouped(filter(attrgetter(fact), cells), attrgetter(within)).values()
    seen = ([(cell.contender, getattr(cell, fact)) for cell in group] for group in groups)
    return by_contender(campaign, (pair for pairs in seen if differ(pairs) for pair in pairs))


def _hosts(campaign: Campaign) -> Iterator[Inequality]:
    watched = [cell for cell in campaign.cells if campaign.contenders[cell.contender].can.watch]
    for subject, cells in (("host", watched), ("client host", campaign.cells)):
        if values := _unequal(campaign, cells, subject.replace(" ", "_"), "block"):
            sentence = f"The {subject} was {spread(campaign, values)}, in cells that are compared with each other."
            yield Inequality(subject=subject, kind="host", reason="unintended", values=values, sentence=sentence)
            return
    placed = grouped((cell for cell in watched if cell.host), lambda cell: cell.scenario)
    scenarios = {scenario: {cell.host for cell in cells} for scenario, cells in placed.items()}
    if len(names := set().union(*scenarios.values())) < 2:
        return
    where = "; ".join(f"{scenario} on {', '.join(sorted(hosts))}" for scenario, hosts in sorted(scenarios.items()))
    known = [campaign.manifest.hosts[name] for name in names if name in campaign.manifest.hosts]
    unlike = sorted(unlike_hardware(known))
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
    if values := _unequal(campaign, campaign.cells, "dataset_fingerprint", "workload"):
        sentence = f"The rows were not the same: the dataset's fingerprint was {spread(campaign, values)}."
        yield Inequality(subject="dataset", kind="dataset", reason="unintended", values=values, sentence=sentence)
