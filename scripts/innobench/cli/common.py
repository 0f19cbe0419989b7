"""What every command module needs."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

Out = Annotated[Path | None, Option(metavar="DIR", help="The result directory. A campaign there is continued.")]
DataDir = Annotated[Path | None, Option(metavar="DIR", help="Where snapshots and servers keep their data.")]
ServerTarget = Annotated[
    str | None, Option(metavar="SSH_TARGET", help="Run the server on this host, and sysbench here.")
]
ShardNumber = Annotated[str | None, Option(metavar="I/N", help="Run only shard I of N, counted from 1.")]


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def say(message: str) -> None:
    """Messages go to standard error, so that standard output holds only data."""
    print(message, file=sys.stderr, flush=True)
