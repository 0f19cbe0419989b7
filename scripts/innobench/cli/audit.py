"""innobench audit"""

import json
from pathlib import Path
from typing import Annotated

import typer

from innobench.cli.common import new_app
from innobench.errors import Exit

app = new_app()


@app.command()
def main(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A result directory.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    in_full: Annotated[bool, typer.Option("--all", help="Show the values of the other differing variables.")] = False,
) -> None:
    """List what was unequal or ignored in a campaign, and why. Exits with 1 if any of it was unintended."""
    from innobench.analysis.audit.checks import audit
    from innobench.analysis.audit.runs import doubtful_runs
    from innobench.analysis.audit.text import audit_text
    from innobench.results.reader import open_campaign

    campaign = open_campaign(directory)
    found, runs = audit(campaign), doubtful_runs(campaign)
    if as_json:
        extra = {"unintended": len(found.unintended), "runs": runs, "problems": campaign.problems}
        print(json.dumps(found.model_dump() | extra, indent=1))
    else:
        print(audit_text(campaign, found, runs, in_full=in_full))
    if found.unintended:
        raise typer.Exit(Exit.FINDING)
