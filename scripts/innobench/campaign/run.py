"""A campaign from start to end, or from wherever an earlier run of it stopped."""

import errno
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from innobench import host
from innobench.campaign import attempts, fit, manifest, preparation, repeats
from innobench.campaign.context import Context
from innobench.campaign.directory import Directory, stored_campaign
from innobench.campaign.progress import Progress
from innobench.catalogue import Catalogue
from innobench.catalogue.roots import holding_roots
from innobench.errors import InnobenchError
from innobench.locks import campaign_lock, host_lock
from innobench.plan import describe, estimate
from innobench.plan.planner import Plan
from innobench.results.model import CellKey, Environment, Host, Link, Manifest
from innobench.results.reader import Campaign
from innobench.server import space
from innobench.server.isolation.choice import Isolations
from innobench.server.jobs import Jobs
from innobench.server.launch import raise_open_files
from innobench.server.local_host import Node
from innobench.server.protocols import Survey


@dataclass(frozen=True)
class Venue:
    """Where a campaign runs. If the node is another host, `link` describes the path, given both hosts' names."""

    node: Node
    isolations: Isolations
    link: Callable[[str, str], Link] | None
    out: Path
    progress: Progress


@dataclass(frozen=True)
class Tally:
    failed_cells: int
    faults: int


def _pending(plan: Plan, planned: list[CellKey], finished: set[str]) -> list[CellKey]:
    """Only a whole campaign grows beyond its plan, by adaptive repeats."""
    whole = plan.shard is None and plan.only is None
    return [cell for cell in (planned if whole else plan.own_cells) if cell.id not in finished]


def _probed_iops(survey: Survey, stored: Campaign | None) -> int | None:
    """A campaign that is continued keeps the figure that it began with."""
    iops = stored.manifest.suite.get("probed_iops") if stored else survey.host.facts.get("iops")
    return round(iops) if isinstance(iops, int | float) else None


def _warn_of(hosts: list[Host], progress: Progress) -> None:
    for each in hosts:
        if checks := [finding.check for finding in each.findings if finding.level == "warn"]:
            progress.say(f"warning: `innobench doctor` has advice for {each.name} on: {', '.join(checks)}")


@contextmanager
def _sealed(directory: Directory) -> Iterator[None]:
    """Checksum whatever is finished, however the run ends, and say how to go on."""
    try:
        yield
    except BaseException as error:
        with suppress(OSError):
            directory.seal()
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            error = space.full(directory.root)
        if isinstance(error, InnobenchError) and directory.statuses:
            error.details.append(f"Finished cells are kept. To continue, run again with --out {directory.root}")
        raise error from None
    directory.seal()


def _measure(context: Context, cells: list[CellKey], *, profiling: bool = False) -> None:
    done = 0 if profiling else len(context.directory.statuses)
    context.progress.expect(done, done + len(cells), estimate.measuring_seconds(context.plan, cells))
    attempts.fill(context, cells, profiling=profiling)


def _fill(context: Context, record: Manifest, pending: list[CellKey]) -> None:
    plan, directory = context.plan, context.directory
    _measure(context, pending)
    growing = plan.suite.adaptive and len(plan.contenders) > 1 and plan.shard is None and plan.only is None
    while growing and (more := repeats.further_cells(context, record.planned)):
        context.progress.say(f"adding {len(more)} cells where a verdict is open")
        record = record.model_copy(update={"planned": [*record.planned, *more]})
        directory.write_manifest(record)
        _measure(context, more)
    if plan.suite.profile:
        unprofiled = [
            cell
            for cell in estimate.profiled(plan, plan.own_cells)
            if not (directory.root / "profiles" / cell.id).exists()
        ]
        _measure(context, unprofiled, profiling=True)


def _check_fit(plan: Plan, venue: Venue, stored: Campaign | None, *, host_is_ours: bool) -> Survey:
    """The first look also prints the plan. The second, once the host is ours, also probes its disk."""
    kept = {cell.id for cell in stored.cells if cell.status != "failed"} if stored else set()
    pending = _pending(plan, plan.cells, kept)
    survey = venue.node.survey(host_is_ours)
    needs = estimate.needs(plan, pending, survey.snapshots)
    if not host_is_ours:
        venue.progress.say(describe.as_text(plan, needs))
    if pending:
        fit.check(plan, needs, survey, venue.out, host_is_ours=host_is_ours)
    return survey


def _settle_isolation(plan: Plan, venue: Venue, stored: Campaign | None) -> str:
    """The isolation of contenders for which the user chose none. A campaign that is continued keeps its own."""
    open_labels = {entry.label for entry in plan.entered if not entry.isolation}
    earlier = [entry.isolation for entry in stored.manifest.contenders if entry.label in open_labels] if stored else []
    if earlier:
        venue.isolations.settle({*plan.isolations - {""}, earlier[0]})
        return earlier[0]
    if isolation := venue.isolations.settle(plan.isolations):
        venue.progress.say(f"isolation: {venue.isolations.sentence(isolation)}")
    return isolation


def _occupy(venue: Venue, stack: ExitStack) -> None:
    """Take the result directory, and then the hosts."""
    existed = venue.out.exists()
    stack.enter_context(campaign_lock(venue.out))
    stack.callback(_remove_if_unused, venue.out, existed)
    holder = f"{venue.out.absolute()}, process {os.getpid()} on {host.name()} ({secrets.token_hex(4)})"
    if venue.link:
        stack.enter_context(host_lock(holder, venue.progress.say))
    venue.node.claim(holder)


def _set_up(
    plan: Plan, catalogue: Catalogue, venue: Venue, stored: Campaign | None, roots: Path, isolation: str
) -> tuple[Context, Manifest]:
    """Build the engines, and settle what only they and the host can decide."""
    plan, builds = plan.build_engines(catalogue, roots, venue.progress.say, begun=stored is not None)
    closures = catalogue.closures(roots)
    environment = Environment(package_set=catalogue.package_set, revision=catalogue.revision, closures=closures)
    survey = _check_fit(plan, venue, stored, host_is_ours=True)
    plan = plan.on_host(builds, isolation, _probed_iops(survey, stored))
    server, notes = survey.host, []
    if isolation and not stored:
        server = server.model_copy(update={"findings": [*server.findings, venue.isolations.finding()]})
        notes += [] if isolation == "nspawn" else [f"Isolation is {venue.isolations.sentence(isolation)}."]
    client = host.inspect(venue.out, probe=False) if venue.link else server
    link = venue.link(client.name, server.name) if venue.link else None
    record = manifest.describe(plan, environment, [client, server], link, notes)
    if stored:
        record = manifest.continued(venue.out, stored.manifest, record)
    _warn_of([server, client] if link else [server], venue.progress)
    # Each side of a network scenario has a host to itself, and so is placed without regard to the other.
    _, client_cpus = host.cpus.choose(None if link else plan.suite.server_cpus, plan.suite.client_cpus)
    context = Context(
        catalogue=catalogue,
        plan=plan,
        node=venue.node,
        jobs=Jobs(plan, builds, venue.node),
        directory=Directory(venue.out, stored),
        progress=venue.progress,
        server_host=server.name,
        client_host=client.name,
        client_cpus=client_cpus,
        remote=link is not None,
    )
    return context, record


def run(plan: Plan, catalogue: Catalogue, venue: Venue, *, retry_failed: bool = False) -> Tally:
    raise_open_files()
    stored = stored_campaign(venue.out)
    if stored and stored.manifest.unbuilt:
        plan = plan.without(stored.manifest.unbuilt, catalogue)
    _check_fit(plan, venue, stored, host_is_ours=False)
    isolation = _settle_isolation(plan, venue, stored)
    with ExitStack() as stack:
        _occupy(venue, stack)
        stored = stored_campaign(venue.out)
        context, record = _set_up(plan, catalogue, venue, stored, stack.enter_context(holding_roots()), isolation)
        plan, directory = context.plan, context.directory
        if retry_failed:
            directory.reopen_failed()
        pending = _pending(plan, record.planned, set(directory.statuses))
        if stored:
            venue.progress.say(f"continuing: {len(directory.statuses)} cells are there, and {len(pending)} are to go")
            stack.enter_context(_sealed(directory))
            directory.write_manifest(record)
        preparation.try_configurations(context, pending)
        if not stored:
            directory.begin(record, plan.suite, catalogue.source)
            stack.enter_context(_sealed(directory))
            venue.progress.say(f"results go to {venue.out}")
        preparation.load_datasets(context, plan.own_cells if plan.suite.adaptive else pending)
        _fill(context, record, pending)
    return Tally(sum(status == "failed" for status in directory.statuses.values()), directory.faults)


def _remove_if_unused(out: Path, existed: bool) -> None:
    """A campaign that is refused before it begins leaves nothing behind."""
    if not existed and not (out / "manifest.json").exists():
        with suppress(OSError):
            (out / ".staging").rmdir()
        with suppress(OSError):
            (out / ".lock").unlink()
            out.rmdir()
