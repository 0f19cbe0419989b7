"""`innobench run`."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from innobench import catalogue
from innobench.campaign import inputs
from innobench.campaign.own_prepare import as_recorded, awaits_prepare
from innobench.campaign.run import Location
from innobench.campaign.stored import check_out
from innobench.campaign.sudo import giving_back
from innobench.cli.common import DataDir, OnServer, Out, ShardNumber, option
from innobench.cli.options import SuiteOptions, with_suite_options
from innobench.cli.planning import plan_from
from innobench.jobs.run.rounds import run_round
from innobench.plan import shards
from innobench.plan.plan import Plan
from innobench.results.reader import Campaign
from innobench.util.errors import Exit, InputError, nearest
from innobench.util.progress import say

_ADDRESS = "Where that server listens, if not where SSH reaches it."
_SAME_ROWS = (
    "Shards on other hosts would prepare other rows, and `merge` would refuse them. Give those the workload key "
    '`prepared = "FILE"`, with the prepared.sql.gz from the inputs/ of this shard. `submit` does that itself.'
)


def _default_out(plan: Plan) -> Path:
    words = [plan.chosen.name, plan.chosen.size, datetime.now(UTC).strftime("%Y%m%d-%H%M%S")]
    return Path("results") / "-".join(filter(None, [*words, plan.shard and f"shard{plan.shard[0]}"]))


def _restricted(plan: Plan, listing: Path) -> Plan:
    wanted, known = frozenset(listing.read_text(encoding="utf-8").split()), {cell.id for cell in plan.cells}
    if unknown := sorted(wanted - known):
        raise InputError(f"{listing} names {unknown[0]}, which is not a planned cell", nearest(unknown[0], known))
    return replace(plan, only=wanted)


def run_suite(
    options: SuiteOptions,
    out: Path | None,
    location: Location,
    *,
    retry_failed: bool,
    shard: str | None = None,
    only: Path | None = None,
    literals: bool = False,
    after_table: Callable[[Campaign], None] | None = None,
) -> None:
    """`after_table` is for a job that has more to say or to write."""
    data_dir, server, address = location
    pins, chosen = catalogue.load(), options.load()
    if chosen.suite.network and not server:
        raise InputError(f"{chosen.name} runs its server on another host", "Name that host with --server USER@HOST.")
    if address and not server:
        raise InputError("--server-address is for a server on another host", "Name that host with --server USER@HOST.")
    if out:
        check_out(out, None if server else data_dir)
        chosen = replace(chosen, suite=as_recorded(chosen.suite.relocated(partial(inputs.or_recorded, out)), out))
    share = shards.parse(shard) if shard else None
    if share and awaits_prepare(chosen.suite):
        say(f"warning: {_SAME_ROWS}")
    plan = plan_from(options, chosen, pins, data_dir, remote=bool(server), shard=share)
    plan = _restricted(plan, only) if only else plan
    out = out or _default_out(plan)
    with giving_back(out):
        try:
            finished = run_round(plan, pins, out, location, retry_failed=retry_failed, literals=literals)
        except KeyboardInterrupt:
            advice = f". Finished cells are kept. To continue, run again with --out {out}"
            say(f"interrupted{advice if (out / 'manifest.json').exists() else ''}")
            raise typer.Exit(Exit.INTERRUPTED) from None
        from innobench.jobs.run.ending import conclude

        code = conclude(plan, finished, after_table)
    if code:
        raise typer.Exit(code)


@with_suite_options
def run(
    options: SuiteOptions,
    out: Out = None,
    data_dir: DataDir = None,
    server: OnServer = None,
    address: Annotated[str | None, option("ADDRESS[:PORT]", _ADDRESS, "--server-address")] = None,
    shard: ShardNumber = None,
    only: Annotated[Path | None, option("FILE", "Run only the cells whose ids this file lists.")] = None,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Run a campaign's failed cells again.")] = False,
) -> None:
    """Run a suite, say who is faster, and write a report. Running again with the same --out continues.

    The last line of standard output is the path of the report.
    """
    run_suite(options, out, Location(data_dir, server, address), retry_failed=retry_failed, shard=shard, only=only)
