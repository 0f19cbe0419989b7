"""`innobench archive`."""

from pathlib import Path
from typing import Annotated

import typer

from innobench import catalogue
from innobench.cli.common import option, say
from innobench.reproduce.archive import archive as pack
from innobench.reproduce.original import open_original
from innobench.units import format_size


def archive(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A finished campaign.")],
    out: Annotated[Path, option("DIR", "A new directory for the archive.")],
) -> None:
    """Copy a campaign together with every program that it ran, as a Nix binary cache."""
    catalogue.require_linux()
    original = open_original(directory)
    size = pack(original, out)
    say(f"Archived {len(original.hashes)} store paths in {format_size(size)}. `reproduce` needs no network for it.")
    print(out)
