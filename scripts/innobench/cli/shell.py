"""`innobench shell`."""

from typing import Annotated

import typer
from typer import Argument, Option

from innobench import catalogue
from innobench.campaign.throwaway import converse, throwaway
from innobench.catalogue.pins import is_range
from innobench.cli.common import DataDir, option
from innobench.cli.options import SuiteOptions
from innobench.cli.planning import plan_from
from innobench.util.errors import InputError
from innobench.util.locks import host_lock, this_process
from innobench.util.progress import say


def shell(
    engine: Annotated[str, Argument(help="An engine, such as mysql-8.4.")],
    suite: Annotated[str, Option(help="The suite whose settings and dataset the server gets.")] = "rw-local",
    size: Annotated[str | None, Option(help="That suite's size.")] = None,
    load: Annotated[bool, Option("--load", help="Start with the suite's dataset, not with empty tables.")] = False,
    settings: Annotated[list[str] | None, option("NAME=VALUE", "A setting.", "--set")] = None,
    my_cnf: Annotated[list[str] | None, option("NAME=VALUE", "A raw option.")] = None,
    isolation: Annotated[str | None, option("KIND", "nspawn, bwrap or none.")] = None,
    execute: Annotated[str | None, option("SQL", "Run this and leave.", "--execute", "-e")] = None,
    data_dir: DataDir = None,
) -> None:
    """Open a SQL prompt, as root, on a throwaway server that is set up as a campaign's would be."""
    if is_range(engine) or "," in engine:
        raise InputError(f"{engine} names several engines, and a shell has one server", "Name one release.")
    options = SuiteOptions(suite, size=size, engines=engine, settings=settings, my_cnf=my_cnf, isolation=isolation)
    pins = catalogue.load()
    plan = plan_from(options, options.load(), pins, data_dir, prepare=load)
    with (
        host_lock(this_process("innobench shell"), say, shared=True),
        throwaway(plan, pins, with_data=load, data_dir=data_dir, say=say) as (server, spec),
    ):
        say(f"{spec.build.engine.id} is up. It and its data go when you leave.")
        code = converse(pins, server.login, execute)
    raise typer.Exit(int(code != 0))
