"""`innobench merge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from innobench.cli.common import new_app, say
from innobench.errors import Exit

if TYPE_CHECKING:
    from innobench.results.reader import Campaign

app = new_app()


def conclude(campaign: "Campaign", fix: str) -> None:
    from innobench.cluster.merge import missing_blocks, warnings

    hosts = ", ".join(campaign.manifest.hosts)
    say(f"{campaign.root} holds {len(campaign.cells)} of {len(campaign.manifest.planned)} cells, from {hosts}.")
    for warning in warnings([campaign]):
        say(f"warning: {warning}")
    findings = [f"missing {block}" for block in missing_blocks(campaign)]
    findings += [f"failed {cell.id}: {cell.cause}" for cell in campaign.cells if cell.status == "failed"]
    if findings:
        print("\n".join(findings), flush=True)
        say(fix if campaign.missing else "To run failed cells again, add --retry-failed to `run` or `submit`.")
        raise typer.Exit(Exit.FINDING)


@app.command()
def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Result directories of `run --shard`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new directory, or an earlier merge to add to.")],
) -> None:
    """Join shards into one campaign. Exits with 1, naming them, if blocks are missing or cells failed."""
    from innobench.cluster.merge import merge as join

    conclude(join(shards, out), "Run or submit those shards again, and merge into the same directory.")
