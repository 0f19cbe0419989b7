"""`innobench merge`."""

from pathlib import Path
from typing import Annotated

import typer

from innobench.cli.common import option
from innobench.jobs.cluster.merge import merge as join
from innobench.jobs.cluster.merge import missing_blocks, warnings
from innobench.results.reader import Campaign
from innobench.util.errors import Exit
from innobench.util.progress import say


def conclude(campaign: Campaign, fix: str) -> None:
    hosts = ", ".join(campaign.manifest.hosts)
    say(f"{campaign.root} holds {len(campaign.cells)} of {len(campaign.manifest.planned)} cells, from {hosts}.")
    for warning in warnings([campaign]):
        say(f"warning: {warning}")
    findings = [f"missing {block}" for block in missing_blocks(campaign)]
    findings += [f"failed {name}: {cause}" for name, cause in campaign.failed.items()]
    if findings:
        print("\n".join(findings), flush=True)
        say(fix if campaign.missing else "To run failed cells again, add --retry-failed to `run` or `submit`.")
        raise typer.Exit(Exit.FINDING)


def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Result directories of `run --shard`.")],
    out: Annotated[Path, option("DIR", "A new directory, or an earlier merge to add to.")],
) -> None:
    """Join shards into one campaign. Exits with 1, naming them, if blocks are missing or cells failed."""
    conclude(join(shards, out), "Run or submit those shards again, and merge into the same directory.")
