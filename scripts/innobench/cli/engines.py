"""`innobench engines`: list the catalogue, build from it, and pin your own builds."""

import json
from typing import Annotated

import typer

from innobench import catalogue
from innobench.catalogue import added, kernels, listing
from innobench.catalogue.pins import normalise
from innobench.cli.common import new_app, option
from innobench.util.errors import InputError, nearest
from innobench.util.locks import host_lock, this_process
from innobench.util.paths import cache_dir
from innobench.util.progress import say

subcommands = new_app()

_SOURCE = (
    "A binary or source tarball or its URL, an installed folder, a source tree, a store path or a flake reference."
)


@subcommands.callback(invoke_without_command=True)
def engines(
    context: typer.Context,
    series: Annotated[str | None, option("NAME", "List each build of one series or family, such as mysql-8.0.")] = None,
    every: Annotated[bool, typer.Option("--all", help="List each build of every series.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print each build as JSON.")] = False,
) -> None:
    """List the engines, or pin your own build.

    DEFAULT is what a request for the series gives, and ALSO a shorter request that gives the same engine. TESTED says
    whether the project has run the build, or only evaluated its recipe.
    """
    if context.invoked_subcommand:
        return
    pins = catalogue.load().pins
    shown = pins if series is None else listing.of_series(series, pins)
    if as_json:
        defaults = listing.defaults(pins).values()
        rows = [
            pin.engine.model_dump()
            | {"available": pin.available, "reason": pin.reason, "tested": pin.tested}
            | {"default": pin in defaults, "url": pin.url}
            for pin in listing.in_order(shown)
        ]
        print(json.dumps(rows, indent=2))
    elif every or series is not None:
        print(listing.details(shown, pins, addresses=series is not None))
    else:
        print(listing.summary(pins))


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
    """Fetch and build engines, or a kernel such as linux-6.12, and print their paths, hashes and facts as JSON."""
    known, roots = catalogue.load(), cache_dir() / "roots"
    wanted = [
        kernels.choose(name, known.kernels) if kernels.is_kernel(name) else known.resolve(name) for name in requests
    ]
    with host_lock(this_process("innobench engines build"), say, shared=True):
        builds = [
            known.build_guest(name, roots) if isinstance(name, str) else known.build(name, roots) for name in wanted
        ]
    print(json.dumps([built.model_dump(mode="json") for built in builds], indent=2))
