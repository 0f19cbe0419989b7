"""What every command module needs."""

from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, description: str, *flags: str) -> Any:
    """Give the flag if `metavar` is the option's own name. Some typer releases would call `size` --SIZE."""
    return typer.Option(*flags, metavar=metavar, help=description)


Out = Annotated[Path | None, option("DIR", "The result directory. A campaign there is continued.")]
DataDir = Annotated[Path | None, option("DIR", "Where snapshots and servers keep their data.")]
OnServer = Annotated[str | None, option("SSH_TARGET", "Run the server on this host, and sysbench here.")]
ManyDirectories = Annotated[
    list[Path], typer.Argument(metavar="DIR...", help="Result directories, or a folder that holds them.")
]
Literals = Annotated[bool, typer.Option("--literals", help="Show the values of your dump and query log.")]
ShardNumber = Annotated[str | None, option("I/N", "Run only shard I of N, counted from 1.")]


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
