"""`innobench run`."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from innobench import catalogue
from innobench.campaign import inputs
from innobench.campaign.run import Outcome, run_campaign
from innobench.campaign.sudo import giving_back
from innobench.cli.budget import within_budget
from innobench.cli.common import DataDir, OnServer, Out, ShardNumber, option, say
from innobench.cli.options import SuiteOptions, with_suite_options
from innobench.errors import Exit, InputError, nearest
from innobench.plan import shards
from innobench.plan.describe import worth_quoting
from innobench.plan.planner import Plan, make_plan
from innobench.results.reader import open_campaign

_ADDRESS = "Where that server listens, if not where SSH reaches it."


def _default_out(plan: Plan) -> Path:
    words = [plan.name, plan.size, datetime.now(UTC).strftime("%Y%m%d-%H%M%S")]
    return Path("results") / "-".join(filter(None, [*words, plan.shard and f"shard{plan.shard[0]}"]))


def _restricted(plan: Plan, listing: Path) -> Plan:
    wanted, known = frozenset(listing.read_text(encoding="utf-8").split()), {cell.id for cell in plan.cells}
    if unknown := sorted(wanted - known):
        raise InputError(f"{listing} names {unknown[0]}, which is not a planned cell", nearest(unknown[0], known))
    return replace(plan, only=wanted)


def _conclude(plan: Plan, out: Path, outcome: Outcome) -> None:
    from innobench.analysis.compare.closing import closing_table
    from innobench.report.output import write_html

    campaign = open_campaign(out, damaged=outcome.damage.cells)
    print(f"\n{closing_table(campaign)}\n", flush=True)
    if plan.demonstration:
        say(worth_quoting(plan))
    if outcome.damage.changes:
        say("\n  ".join([f"{out} is damaged. These files do not match their checksums:", *outcome.damage.lines]))
    if outcome.failed_cells:
        say(f"Failed cells: {outcome.failed_cells}. To try them again, add --retry-failed --out {out}")
    elif outcome.damage.changes:
        say("Restore them from a copy. --retry-failed sets a damaged attempt or profile aside, and notes the loss.")
    elif outcome.faults:
        say(f"Every cell is there, but faults on the way: {outcome.faults}. Failed attempts are in {out / 'attempts'}")
    write_html([campaign], out / "report.html", ["."])
    print(out / "report.html")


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
    """Run a suite, print a closing table, and write a report. Running again with the same --out continues."""
    pins, chosen = catalogue.load(), options.load()
    if chosen.suite.network and not server:
        raise InputError(f"{chosen.name} runs its server on another host", "Name that host with --server USER@HOST.")
    if address and not server:
        raise InputError("--server-address is for a server on another host", "Name that host with --server USER@HOST.")
    if out:
        chosen = replace(chosen, suite=chosen.suite.relocated(partial(inputs.or_recorded, out)))
    share = shards.parse(shard) if shard else None
    chosen = within_budget(options, chosen, pins, shards=share[1] if share else None)
    plan = make_plan(chosen, pins, remote=bool(server), shard=share)
    plan = _restricted(plan, only) if only else plan
    out = out or _default_out(plan)
    with giving_back(out):
        try:
            outcome = run_campaign(
                plan, pins, out, data_dir=data_dir, server=server, address=address, retry_failed=retry_failed
            )
        except KeyboardInterrupt:
            advice = f". Finished cells are kept. To continue, run again with --out {out}"
            say(f"interrupted{advice if (out / 'manifest.json').exists() else ''}")
            raise typer.Exit(Exit.INTERRUPTED) from None
        _conclude(plan, out, outcome)
    if outcome.failed_cells or outcome.faults or outcome.damage.changes:
        raise typer.Exit(Exit.FINDING)
