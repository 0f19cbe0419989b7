"""`innobench upgrade`."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from innobench import catalogue
from innobench.campaign import inputs
from innobench.campaign.run import Location
from innobench.campaign.stored import check_out
from innobench.cli.common import DataDir, Literals, Out, option
from innobench.cli.options import CHECK_ONLY, INTERLEAVE, SuiteOptions
from innobench.jobs.run.command import run_suite
from innobench.jobs.upgrade import saved_suite, suite
from innobench.jobs.upgrade.datadir import Source, options_for, require_apart, where_copies_stay
from innobench.jobs.upgrade.options import rewrite
from innobench.jobs.upgrade.options.handover import handover, write_files
from innobench.results.reader import Campaign
from innobench.server.isolation.choice import refuse_vm
from innobench.suite.values import as_list
from innobench.util.errors import InputError
from innobench.util.locks import host_lock, this_process
from innobench.util.progress import heartbeat, say
from innobench.util.text import listing


def _require_one_source(dumps: list[Path], datadir: Path | None, data_dir: Path | None) -> None:
    if dumps and datadir:
        raise InputError("--dump and --datadir are two ways to give your data", "Leave one of them out.")
    if not (dumps or datadir):
        raise InputError(
            "upgrade needs your data",
            "Give a dump with --dump FILE, or a stopped server's files with --datadir DIR.",
            "--data-dir, with a hyphen, is another option: it says where innobench writes." if data_dir else "",
        )


@heartbeat()
def upgrade(
    engines: Annotated[str, option("CURRENT,CANDIDATE", "The engine that you run, and one or more to move to.")],
    dump: Annotated[
        list[Path] | None, option("FILE", "Your schema and data. Repeat it for several files, in order.")
    ] = None,
    datadir: Annotated[
        Path | None, option("DIR", "In place of a dump: a stopped server's files, or a prepared backup. Only read.")
    ] = None,
    queries: Annotated[
        list[Path] | None, option("FILE", "A query log, or a file of statements. It can be repeated.")
    ] = None,
    my_cnf_file: Annotated[Path | None, option("FILE", "The current server's my.cnf, as it is.")] = None,
    check_only: Annotated[bool, CHECK_ONLY] = False,
    in_place: Annotated[
        bool, Option("--in-place/--no-in-place", help="Also upgrade a copy of the current engine's files in place.")
    ] = True,
    replicate: Annotated[
        bool, Option("--replicate", help="Also replicate the log's writes to each candidate, and back.")
    ] = False,
    size: Annotated[str | None, option("SIZE", "smoke, quick (the default) or full.", "--size")] = None,
    out: Out = None,
    literals: Literals = False,
    tiers: Annotated[str | None, option("1/2,12G", "Buffer pools. By default that of your my.cnf.")] = None,
    threads: Annotated[str | None, option("1,16", "Thread levels. By default the most that the log had busy.")] = None,
    duration: Annotated[str | None, option("TIME", "The longest that each replay runs.")] = None,
    repeats: Annotated[str | None, option("N", "Replays on each engine.")] = None,
    budget: Annotated[str | None, option("TIME", "Choose repeats and durations that fit.")] = None,
    interleave: Annotated[bool | None, INTERLEAVE] = None,
    isolation: Annotated[str | None, option("KIND", "nspawn, bwrap or none. By default the first that works.")] = None,
    data_dir: DataDir = None,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Run a campaign's failed cells again.")] = False,
) -> None:
    """Find what breaks and what gets slower on other engines, with your own data, queries and my.cnf.

    It exits 1 if something stands in the way, and 3 if too little could be compared to tell.
    """
    pins, dumps, logs = catalogue.load(), dump or [], queries or []
    _require_one_source(dumps, datadir, data_dir)
    names = [name for request in as_list(engines) for name in pins.written_out(request)]
    refuse_vm([isolation or ""])
    if len(names) < 2:
        raise InputError("--engines needs the current engine and a candidate", "Write it like mysql-8.0,mysql-8.4.")
    if replicate and not logs:
        raise InputError("--replicate needs a log, whose writes it replicates", "Add --queries FILE.")
    pinned = [pins.resolve(name) for name in names]
    if datadir:
        require_apart(datadir, out, data_dir)
    if out:
        check_out(out, data_dir)
        dumps, logs = ([inputs.or_recorded(out, path) for path in paths] for paths in (dumps, logs))
    say(f"reading {listing(map(str, filter(None, [datadir, *dumps, *logs])), 4)}")
    data_bytes, busy = suite.inspect_inputs(dumps, logs, my_cnf_file)
    source = datadir and Source.of(datadir, rewrite.lines_in(my_cnf_file, datadir), pinned[0], out)
    # The campaign takes the lock again for itself, so it must be let go before that.
    with host_lock(this_process("the trial servers of innobench upgrade"), say):
        files = source and source.describe(pins, len(names), data_dir=data_dir, isolation=isolation, in_place=in_place)
        reviews = rewrite.review(my_cnf_file, names, pins, data_dir=data_dir, isolation=isolation, datadir=datadir)
    needed = [options_for(files, pinned[0], engine) if files else {} for engine in pinned]
    data_bytes = files.inherited.data_bytes if files else data_bytes
    with tempfile.TemporaryDirectory(prefix="innobench-upgrade-") as folder:
        contenders = list(zip(names, reviews, needed, strict=True))
        routes = {"in_place": in_place, "replicate": replicate}
        path = suite.write(Path(folder), files or dumps, logs, contenders, data_bytes, busy, routes=routes)
        chosen = SuiteOptions(
            str(path),
            size=size,
            tiers=tiers,
            threads=threads,
            duration=duration,
            repeats=repeats,
            budget=budget,
            interleave=interleave,
            isolation=isolation,
            check_only=check_only or not logs,
        )
        my_cnfs = {reviewed.review.engine: handover(reviewed.lines) for reviewed in reviews if reviewed.lines}

        def hand_over(campaign: Campaign) -> None:
            write_files(my_cnfs, campaign)
            if logs:
                saved_suite.write(campaign)
            if datadir:
                say(where_copies_stay(data_dir))

        run_suite(chosen, out, Location(data_dir), retry_failed=retry_failed, literals=literals, after_table=hand_over)
