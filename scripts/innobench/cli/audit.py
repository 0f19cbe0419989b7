"""innobench audit"""

import json
from pathlib import Path
from typing import Annotated

import typer

from innobench.analysis.audit import checks
from innobench.analysis.audit.runs import doubtful_runs
from innobench.analysis.audit.text import audit_text
from innobench.results.reader import open_campaign
from innobench.util.errors import Exit


def audit(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A result directory.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    in_full: Annotated[bool, typer.Option("--all", help="Show the values of the other differing variables.")] = False,
) -> None:
    """List what was unequal or ignored in a campaign, and why. Exits with 1 if any of it was unintended."""
    campaign = open_campaign(directory)
    found, runs = checks.audit(campaign), doubtful_runs(campaign)
    if as_json:
        extra = {"unintended": len(found.unintended), "runs": runs, "problems": campaign.warnings}
        print(json.dumps(found.model_dump() | extra, indent=1))
    else:
        print(audit_text(campaign, found, runs, in_full=in_full))
    if found.unintended:
        raise typer.Exit(Exit.FINDING)
