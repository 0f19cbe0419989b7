"""`innobench engines`: list the catalogue, build from it, and pin your own builds."""

import json
import textwrap
from typing import Annotated

import typer

from innobench import catalogue
from innobench.catalogue import added
from innobench.catalogue.pins import Pin, choose, normalise
from innobench.cli.common import new_app
from innobench.util.errors import InputError, nearest
from innobench.util.locks import host_lock, this_process
from innobench.util.paths import cache_dir
from innobench.util.progress import say
from innobench.util.text import columns

subcommands = new_app()

_SOURCE = (
    "A binary or source tarball or its URL, an installed folder, a source tree, a store path or a flake reference."
)


def _table(pins: list[Pin], preferred: list[Pin]) -> str:
    chosen = {choose(pin.engine.series, preferred).engine.id: pin.engine.series for pin in pins if pin.available}
    rows = [("ENGINE", "ALSO", "ORIGIN", "TESTED", "AVAILABLE")]
    for pin in pins:
        engine, available = pin.engine, "yes" if pin.available else f"no: {pin.reason}"
        rows.append((engine.id, pin.name or chosen.get(engine.id, ""), engine.origin, pin.tested, available))
    return textwrap.dedent("\n".join(columns(rows)))


@subcommands.callback(invoke_without_command=True)
def engines(
    context: typer.Context, as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False
) -> None:
    """List the engines, or pin your own build.

    ALSO is a shorter request that gives the same engine. TESTED says whether the project has run the pin, or only
    evaluated its derivation.
    """
    if context.invoked_subcommand:
        return
    preferred = catalogue.load().pins
    pins = sorted(preferred, key=lambda pin: (pin.engine.family, pin.engine.release, pin.engine.id))
    if as_json:
        rows = [
            pin.engine.model_dump() | {"available": pin.available, "reason": pin.reason, "tested": pin.tested}
            for pin in pins
        ]
        print(json.dumps(rows, indent=2))
    else:
        print(_table(pins, preferred))


@subcommands.command()
def add(
    source: Annotated[str, typer.Argument(help=_SOURCE)],
    name: Annotated[str | None, typer.Option(help="What to call it in suites and in --engines.")] = None,
    rev: Annotated[str | None, typer.Option(help="Take SOURCE as a git repository, and build this revision.")] = None,
    built_from: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="What it was built from, for `history`. --rev sets it.")
    ] = None,
    sha256: Annotated[str | None, typer.Option(help="Refuse a tarball that has another hash.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Let the name pass to this build.")] = False,
) -> None:
    """Pin your own build by its hash, and print its id."""
    from innobench.catalogue import adding

    known = catalogue.load()
    with host_lock(this_process("innobench engines add"), say, shared=True):
        pin = adding.add(known, source, name=name, revision=rev, built_from=built_from, sha256=sha256, replace=replace)
    say(f"Pinned. Measure it with: innobench run rw-local --engines {pin.name or pin.engine.id}")
    print(pin.engine.id)


@subcommands.command()
def remove(engine: Annotated[str, typer.Argument(help="The id or name of an engine that you added.")]) -> None:
    """Forget an engine that you added."""
    ids = {key: pin.engine.id for pin in added.read() for key in (pin.engine.id, pin.name) if key}
    if normalise(engine) not in ids:
        raise InputError(f"you have added no engine {engine}", nearest(engine, ids) if ids else "You have added none.")
    added.remove(ids[normalise(engine)])


@subcommands.command()
def build(requests: Annotated[list[str], typer.Argument(metavar="ENGINE...")]) -> None:
    """Fetch and build engines ahead of a campaign, and print their paths, hashes and build facts as JSON."""
    known = catalogue.load()
    wanted = [known.resolve(request) for request in requests]
    with host_lock(this_process("innobench engines build"), say, shared=True):
        builds = [known.build(engine, cache_dir() / "roots") for engine in wanted]
    print(json.dumps([built.model_dump(mode="json") for built in builds], indent=2))
