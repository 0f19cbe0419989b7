"""`innobench export`."""

import sys
from enum import StrEnum, auto
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from innobench.analysis import export as tables
from innobench.cli.common import option, say
from innobench.cli.streams import output_is_unread
from innobench.results.reader import open_campaign


class ExportFormat(StrEnum):
    CSV = auto()
    JSON = auto()


class TableName(StrEnum):
    CELLS = auto()
    SAMPLES = auto()
    TELEMETRY = auto()
    TRANSACTIONS = auto()
    QUERIES = auto()
    SLO = auto()
    TRIALS = auto()


def export(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A result directory.")],
    table: Annotated[TableName, typer.Option(case_sensitive=False, help="What a row is.")] = TableName.CELLS,
    layout: Annotated[
        ExportFormat, typer.Option("--format", case_sensitive=False, help="How to print it.")
    ] = ExportFormat.CSV,
    cell: Annotated[str | None, option("ID", "Only this cell, by its id.")] = None,
) -> None:
    """Print a campaign's cells, per-second samples, telemetry, transaction types or queries as a tidy table."""
    campaign = open_campaign(directory)
    columns, pieces = tables.table(campaign, table.value, cell)
    pieces = takewhile(lambda _: not output_is_unread(), pieces)
    (tables.write_json if layout is ExportFormat.JSON else tables.write_csv)(columns, pieces, sys.stdout)
    sys.stdout.flush()
    for problem in campaign.warnings:
        say(f"warning: {problem}")
