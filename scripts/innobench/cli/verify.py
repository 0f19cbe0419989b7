"""`innobench verify`."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from innobench.cli.common import option
from innobench.results import verify as checking
from innobench.results.layout import WITHHELD
from innobench.util.errors import Exit
from innobench.util.progress import say
from innobench.util.text import count, first_names


def verify(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A result directory or an archive.")],
    digest: Annotated[str | None, option("SHA256", "Also require the digest that the author published.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the outcome as JSON.")] = False,
) -> None:
    """Check every file against the campaign's checksums, and name what was changed, added or removed."""
    result = checking.verify(directory, digest=digest)
    if as_json:
        print(json.dumps(dataclasses.asdict(result), indent=1))
    else:
        for change in result.changes:
            print(change)
    if not result.sealed:
        say("This campaign is not sealed: it is still running, or it was killed. Continue it with `run` to seal it.")
        say("Until then, a whole cell can be added or removed unnoticed.")
    if result.unchecked:
        say(f"No checksum covers {first_names([ascii(name) for name in result.unchecked], 3)}.")
    if result.withheld:
        say(f"Not checked: {count(len(result.withheld), 'file')} with private data, which this archive leaves out.")
        say(f"No figure is read from them, but reproducing needs the inputs among them. {WITHHELD} lists them.")
    say(f"{result.checked} files match, {len(result.changes) or 'none'} changed, added or removed.")
    if result.changes:
        raise typer.Exit(Exit.FINDING)
    if result.sealed:
        say(f"Digest: {result.digest}")
