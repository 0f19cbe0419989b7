"""`innobench submit`."""

import dataclasses
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from innobench import catalogue
from innobench.campaign.forecast import describe, estimate
from innobench.cli.common import option
from innobench.cli.options import SuiteOptions, with_suite_options
from innobench.cli.planning import plan_from
from innobench.jobs.cluster import slurm
from innobench.jobs.cluster.merge_command import conclude
from innobench.jobs.cluster.submission import Shard, Submission, check_out
from innobench.results.reader import open_campaign
from innobench.util.errors import Exit, InputError
from innobench.util.locks import campaign_lock
from innobench.util.progress import say
from innobench.util.units import format_duration

_LONGEST_PAUSE_SECONDS = 30


def _describe(submission: Submission, shard: Shard) -> str:
    state = "finished"
    if shard.queued_as:
        state = f"in the queue as job {shard.queued_as}_{shard.index}"
    elif shard.pending:
        plan = dataclasses.replace(submission.plan, shard=(shard.index, submission.count))
        seconds = estimate.needs(plan, shard.pending).seconds
        state = f"{len(shard.pending)} cells to run, about {format_duration(seconds)}"
        state += f", continuing on {shard.node}" if shard.node else ""
    return f"shard {shard.index}/{submission.count}: {state}"


def _wait(submission: Submission) -> None:
    began = time.monotonic()
    try:
        while slurm.queued(submission.job_name):
            time.sleep(min(_LONGEST_PAUSE_SECONDS, 1 + (time.monotonic() - began) / 100))
    except KeyboardInterrupt:
        say(f"interrupted, but the jobs go on. To end them: scancel --name={submission.job_name}")
        raise typer.Exit(Exit.INTERRUPTED) from None
    if not (submission.out / "manifest.json").exists():
        say(f"Nothing was merged. The jobs' logs in {submission.folder / 'logs'} say why.")
        raise typer.Exit(Exit.FINDING)
    conclude(
        open_campaign(submission.out), f"See {submission.folder / 'logs'}, and submit again to run what is missing."
    )


@with_suite_options
def submit(
    options: SuiteOptions,
    out: Annotated[Path, option("DIR", "The merged campaign, on a file system that all nodes share.")],
    shards: Annotated[
        int | None, Option(min=1, metavar="N", help="Tasks in the array. [default: one for each repeat]")
    ] = None,
    sbatch: Annotated[list[str] | None, option("OPTION", "Passed on to sbatch, as in --sbatch=--time=2-0.")] = None,
    data_dir: Annotated[Path | None, option("DIR", "A folder on each node's own disk.")] = None,
    wait: Annotated[bool, Option("--wait", help="Stay until the shards are merged.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show each shard's state, and submit nothing.")] = False,
    any_node: Annotated[bool, Option("--any-node", help="Let a half-done block continue on another node.")] = False,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Run failed cells again.")] = False,
) -> None:
    """Run a suite as a Slurm job array on exclusive nodes, and merge it. Submitting again runs what is missing."""
    pins, chosen, extra = catalogue.load(), options.load(), sbatch or []
    if chosen.suite.network:
        raise InputError(
            f"{chosen.name} needs two hosts for each shard, and `submit` allocates one",
            "Use `run --shard I/N --server HOST` on each pair of hosts, and then `merge`.",
        )
    if stray := next((word for word in extra if not word.startswith("-")), None):
        raise InputError(f"--sbatch {stray} is not an option", "Write each as one word, like --sbatch=--partition=big.")
    if data_dir and data_dir.resolve().is_relative_to(out.resolve()):
        raise InputError(
            f"--data-dir {data_dir} lies in --out, which all nodes share", "Name a folder on each node's disk."
        )
    check_out(out)
    count = shards or chosen.suite.repeats
    plan = plan_from(options, chosen, pins, None, shard=(1, count), prepare=not dry_run, other_hosts=True)
    submission = Submission(plan, pins, out.resolve(), count)
    if plan.chosen.budget:
        say(describe.as_text(submission.plan, estimate.needs(submission.plan, submission.plan.own_cells)))
    slurm.require()
    submission.check()

    def survey() -> list[Shard]:
        found = submission.shards(retry_failed=retry_failed)
        found = [dataclasses.replace(shard, node=None) for shard in found] if any_node else found
        say("\n".join([*submission.plan.notes, *(_describe(submission, shard) for shard in found)]))
        return found

    if dry_run:
        survey()
        return
    submission.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with campaign_lock(submission.folder):
        command = submission.prepare(say)
        command += [f"--data-dir={data_dir.absolute()}"] if data_dir else []
        command += ["--retry-failed"] if retry_failed else []
        found = survey()
        jobs = submission.start([shard for shard in found if shard.pending and not shard.queued_as], command, extra)
        merge = submission.gather([*jobs, *filter(None, (shard.queued_as for shard in found))], extra)
    print("\n".join([*jobs, merge]), flush=True)
    say(f"Job {merge} will merge the shards into {out}. Logs go to {submission.folder / 'logs'}.")
    if wait:
        _wait(submission)
