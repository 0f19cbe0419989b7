"""`innobench archive`."""

from pathlib import Path
from typing import Annotated

import typer

from innobench import catalogue
from innobench.cli.common import option, say
from innobench.reproduce.archive import archive as write_archive
from innobench.reproduce.original import open_original
from innobench.results.packed import ending_of
from innobench.results.reader import open_campaign
from innobench.results.verify import require_intact
from innobench.units import format_size


def archive(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A finished campaign.")],
    out: Annotated[Path, option("PATH", "A new file such as study.tar.gz, or a new directory.")],
    results_only: Annotated[bool, typer.Option("--no-programs", help="Only the results. This needs no Nix.")] = False,
) -> None:
    """Pack a campaign for publishing, together with every program that it ran."""
    require_intact(directory)
    campaign = open_campaign(directory)
    unpinned = campaign.manifest.origin != "run" or any(one.connected for one in campaign.manifest.contenders)
    if results_only or (unpinned and ending_of(out)):
        size = write_archive(campaign, out, None)
        say(f"Archived the results, without programs, in {format_size(size)}.")
    else:
        catalogue.require_linux()
        original = open_original(directory)
        size = write_archive(campaign, out, original)
        say(f"Archived {len(original.hashes)} store paths in {format_size(size)}. `reproduce` needs no network for it.")
    say(f"Publish its digest with it: {campaign.digest}")
    print(out)
