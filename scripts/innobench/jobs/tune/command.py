"""innobench tune"""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from innobench import catalogue as catalogues
from innobench.campaign import vms
from innobench.campaign.own_prepare import Preparer
from innobench.campaign.run import Location
from innobench.campaign.sudo import giving_back
from innobench.cli.common import DataDir, OnServer, option
from innobench.cli.options import SuiteOptions
from innobench.jobs.tune import subjects, tuning, words
from innobench.jobs.tune.folder import RUNS
from innobench.jobs.tune.job import Job
from innobench.jobs.tune.options.wishes import Wishes, read_wishes
from innobench.model.latency_target import normal_target
from innobench.settings.options import POOL_SIZE
from innobench.suite.vms import in_vms
from innobench.util import terminal
from innobench.util.errors import Exit, InputError, parsed
from innobench.util.progress import say
from innobench.util.units import MIB, parse_duration, parse_size

_LEAST_MEMORY = 32 * MIB


def _memory_bytes(memory: str) -> int:
    if (size := parsed("--memory", parse_size, memory)) < _LEAST_MEMORY:
        raise InputError(f"--memory {memory} is too little for any server", "Write it with a unit, like 512M or 8G.")
    return size


def _with_tier(wishes: Wishes, tier: str | None) -> Wishes:
    if tier and POOL_SIZE in (*wishes.tried, *wishes.fixed):
        raise InputError(f"--tier holds the buffer pool, and {POOL_SIZE} is named too", "Leave out one of the two.")
    return replace(wishes, excluded=(*wishes.excluded, POOL_SIZE)) if tier else wishes


def tune(
    suite: Annotated[str, typer.Argument(help="A shipped suite or a file. It gives the data and the workload.")],
    memory: Annotated[str, option("SIZE", "The most memory that a server may take, such as 8G.")],
    budget: Annotated[str, option("TIME", "The time for all of it, such as 15m or 8h. Engines get equal shares.")],
    engines: Annotated[str | None, option("A,B", "The engines to tune. Default: the suite's.")] = None,
    my_cnf_file: Annotated[Path | None, option("FILE", "The my.cnf to start from. Default: the suite's.")] = None,
    size: Annotated[str | None, option("SIZE", "smoke, quick (the default) or full.", "--size")] = None,
    workload: Annotated[str | None, option("NAME", "Default: the suite's last.", "--workload", "--workloads")] = None,
    threads: Annotated[str | None, option("N", "Default: the suite's highest.")] = None,
    tier: Annotated[str | None, option("SIZE", "Measure with this buffer pool, and do not tune it.")] = None,
    slo: Annotated[str | None, option("p99=20ms", "Raise the highest rate that holds this latency target.")] = None,
    tried: Annotated[list[str] | None, option("NAME=A,B", "Try these values of a server option.", "--try")] = None,
    fix: Annotated[list[str] | None, option("NAME=VALUE", "Give an option this value, and do not tune it.")] = None,
    exclude: Annotated[list[str] | None, option("GLOB", "Leave these options as they are.")] = None,
    free: Annotated[list[str] | None, option("NAME", "Tune this although it bears on durability or answers.")] = None,
    tolerate: Annotated[list[str] | None, option("NAME", "An option of the start that a server may ignore.")] = None,
    seed: Annotated[str | None, option("N", "Decides the rows and the course of the search.")] = None,
    interleave: Annotated[
        bool, typer.Option("--interleave/--no-interleave", help="Take turns where they are valid, or never.")
    ] = True,
    isolation: Annotated[
        str | None, option("KIND", "nspawn, bwrap, none or vm. By default the first that works.")
    ] = None,
    data_dir: DataDir = None,
    server: OnServer = None,
    out: Annotated[Path | None, option("DIR", "Holds the files and the report. Give it again to continue.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
) -> None:
    """Search for better options by measuring, prove the gain on fresh servers, and write each engine's my.cnf.

    Exits 0 also if no better setting was found, and 3 if too little could be tried to say so.
    """
    limits = _memory_bytes(memory), parsed("--budget", parse_duration, budget)
    wishes = _with_tier(read_wishes(tried or [], fix or [], exclude or [], free or []), tier)
    for flag, value in (("--workload", workload), ("--threads", threads), ("--tier", tier)):
        if value and "," in value.strip(" ,"):
            raise InputError(f"tune measures one point, and {flag} gives several", "Give it one value.")
    options = SuiteOptions(suite, size, engines, workloads=workload, threads=threads, tiers=tier)
    asked = replace(options, isolation=isolation, seed=seed, tolerate=tolerate).load()
    if asked.suite.network and not server:
        raise InputError(f"{asked.name} runs its server on another host", "Name that host with --server USER@HOST.")
    goal = {"slo": parsed("--slo", normal_target, slo)} if slo is not None else {}
    catalogue, chosen = catalogues.load(), replace(asked, suite=subjects.one_point(asked.suite).changed(**goal))
    vms.require_kvm(chosen.suite, catalogue, say)
    chosen = Preparer(catalogue, data_dir, say, remote=bool(server)).complete(chosen)
    starts = subjects.subjects_of(chosen, catalogue, my_cnf_file, tier, wishes)
    out = out or Path("results") / time.strftime("tune-%Y%m%d-%H%M%S")
    measured = chosen.suite.with_sources().changed(builds=None)
    takes_turns = interleave and not (server or measured.slo or in_vms(measured))
    job = Job(measured, chosen.size, starts, wishes, *limits, takes_turns, catalogue, Location(data_dir, server), out)
    try:
        with giving_back(out), giving_back(out / RUNS):
            answer = tuning.tune(job, list(subjects.left_out(asked.suite)))
    except KeyboardInterrupt:
        say(f"interrupted. Finished rounds are kept. To continue, run again with --out {out}")
        raise typer.Exit(Exit.INTERRUPTED) from None
    if as_json:
        print(answer.model_dump_json(indent=1))
    else:
        say("")
        terminal.show(words.blocks(answer))
        print(answer.report)
    raise typer.Exit(answer.exit_code)
