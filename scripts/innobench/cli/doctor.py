"""`innobench doctor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from innobench.cli.common import new_app, say
from innobench.errors import Exit, InputError

if TYPE_CHECKING:
    from innobench.results.model import Host

app = new_app()


def _show(host: "Host") -> None:
    print(f"{host.name}: " + ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in host.hardware.items()))
    width = max(len(finding.check) for finding in host.findings)
    for finding in host.findings:
        print(f"{finding.level:8}{finding.check:{width}}  {finding.state}")
        if finding.advice:
            print(f"{'':{8 + width}}  $ {finding.advice}")


@app.command()
def doctor(
    data_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where servers will keep their data. [default: the cache]")
    ] = None,
    probe: Annotated[bool, typer.Option(help="Time the disk for about a second, on a temporary file.")] = True,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 if there is a warning.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the facts as a manifest stores them.")] = False,
) -> None:
    """Check that this host is fit for measuring, and print the command that mends each finding. Changes nothing."""
    from innobench import host
    from innobench.paths import cache_dir
    from innobench.results.writer import to_json

    if data_dir and data_dir.exists() and not data_dir.is_dir():
        raise InputError(f"{data_dir} is not a directory", "Give a folder on the disk that the servers will use.")
    found = host.inspect(data_dir or cache_dir(), probe=probe)
    if as_json:
        print(to_json(found), end="")
    else:
        _show(found)
    if warnings := sum(finding.level == "warn" for finding in found.findings):
        say(f"{warnings} of {len(found.findings)} checks warn. A campaign still runs, and records them.")
        if strict:
            raise typer.Exit(Exit.FINDING)
