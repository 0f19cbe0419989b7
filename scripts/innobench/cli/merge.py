"""`innobench merge`."""

from pathlib import Path
from typing import Annotated

import typer

from innobench.cli.common import new_app, say
from innobench.errors import Exit

app = new_app()


@app.command()
def merge(
    shards: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Result directories of `run --shard`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new directory, or an earlier merge to add to.")],
) -> None:
    """Join shards into one campaign. Exits with 1, naming them, if blocks are missing or cells failed."""
    from innobench.cluster import merge as joining

    campaign = joining.merge(shards, out)
    hosts = campaign.manifest.hosts
    say(f"{out} holds {len(campaign.cells)} of {len(campaign.manifest.planned)} cells, from {', '.join(hosts)}.")
    for warning in joining.warnings([campaign]):
        say(f"warning: {warning}")
    findings = [f"missing {block}" for block in joining.missing_blocks(campaign)]
    findings += [f"failed {cell.id}: {cell.cause}" for cell in campaign.cells if cell.status == "failed"]
    if findings:
        print("\n".join(findings))
        say("Run or submit those shards again, and merge into the same directory.")
        raise typer.Exit(Exit.FINDING)
