"""`innobench agent`, which a campaign starts on the host of --server, or in a virtual machine."""

import sys
from typing import Annotated

import typer

from innobench.server.remote.agent import Agent
from innobench.server.remote.service import HostService
from innobench.server.vm.service import GuestService
from innobench.util.errors import InputError


def agent(
    timeout: Annotated[float, typer.Option(min=1, max=3600, help="Seconds of silence that end it.")] = 30,
    guest: Annotated[bool, typer.Option("--guest", help="It runs in the virtual machine of --isolation vm.")] = False,
) -> None:
    """Serve a campaign that runs on another host, over standard input and output."""
    if sys.stdin.isatty():
        raise InputError("the agent talks to innobench, not to a person", "Use `innobench run SUITE --server HOST`.")
    link = Agent()
    service = link.services["setup"] = (GuestService if guest else HostService)(link.services, link.say)
    link.serve(service.close, timeout)
