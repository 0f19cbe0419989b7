"""innobench replay"""

import csv
import sys
from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated

import typer

from innobench.analysis import replay as analysis
from innobench.results.reader import open_campaign
from innobench.util.errors import InputError
from innobench.util.progress import say


def replay(directory: Annotated[Path, typer.Argument(metavar="DIR", help="A campaign, run or imported.")]) -> None:
    """Apply the stop rule of --adaptive to stored runs. Prints CSV, and a summary on standard error."""
    campaign = open_campaign(directory)
    rows, skipped = analysis.replay(campaign)
    notes = [*campaign.warnings, *(f"left out: {count} {reason}" for reason, count in skipped.items())]
    if not rows:
        raise InputError(
            f"{directory} has no run to replay",
            *notes,
            "The rule needs valid runs at full speed, logged with --report-interval=1.",
        )
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(field.name for field in fields(analysis.Replayed))
    writer.writerows(map(astuple, rows))
    if early := sum(cell.status == "ok" and cell.stopped != "duration" for cell in campaign.cells):
        notes.append(f"{early} had already stopped early, so their full length is unknown and they show no saving")
    for line in (*notes, *analysis.summary(rows)):
        say(line)
