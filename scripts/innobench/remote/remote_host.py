"""From an SSH target to a `Node` on that host."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from innobench.catalogue import Catalogue, store
from innobench.engine import Build
from innobench.errors import HostError, InputError
from innobench.remote import closures, path, preflight
from innobench.remote.caller import Caller
from innobench.remote.channel import link_timeout
from innobench.remote.service import Setup, digest
from innobench.remote.ssh import SshTarget
from innobench.results.model import Link
from innobench.server.local_host import Node
from innobench.server.protocols import Job, Site, Started
from innobench.units import MIB

_ADDRESS = re.compile(r"(?:\[(?P<literal>[^\s\[\]]+)\]|(?P<name>[\w.-]*))(?::(?P<port>\d{1,5}))?", re.ASCII)


def parse_address(text: str | None) -> tuple[str | None, int]:
    """`ADDRESS`, `ADDRESS:PORT` or `:PORT`. Port 0 is any free one."""
    text = (text or "").strip()
    match = _ADDRESS.fullmatch(f"[{text}]" if text.count(":") > 1 and "[" not in text else text)
    if not match or int(match["port"] or 0) >= 2**16:
        raise InputError(f"--server-address {text!r} is not an address", "Write it like 10.0.0.2, or 10.0.0.2:3307.")
    return match["literal"] or match["name"] or None, int(match["port"] or 0)


@dataclass(frozen=True)
class Remote:
    node: Node
    round_trip_ms: float
    clock_offset_ms: float

    def link(self, client: str, server: str) -> Link:
        return Link(
            client=client, server=server, round_trip_ms=self.round_trip_ms, clock_offset_ms=self.clock_offset_ms
        )


class _Proxy:
    """A `Node` whose methods run on the other host, but for the three that know of the distance."""

    def __init__(self, client: Caller, target: SshTarget, facts: preflight.Facts, say: Callable[[str], None]) -> None:
        self.setup = client.proxy("setup", Setup)
        self.reached_at = ""
        self._node = client.proxy("node", Node)
        self._target = target
        self._facts = facts
        self._say = say

    def __getattr__(self, name: str) -> object:
        return getattr(self._node, name)

    def keep(self, store_path: str) -> None:
        here = closures.hashes(store.program("nix-store"), store_path)
        closures.require_same(here, self.setup.keep(self._facts.nix_store, store_path), self._target)

    def receive_engine(self, build: Build) -> None:
        self._say(f"copying {build.engine.id} to {self._target}")
        closures.copy(build.closure.path, self._target, self._facts)
        self.keep(build.closure.path)

    def receive_file(self, path: Path) -> Path:
        sha256 = digest(path)
        if found := self.setup.find_file(sha256, path.name):
            return found
        self._say(f"copying {path.name} to {self._target}")
        with path.open("rb") as file:
            while True:
                self.setup.append_to_file(sha256, data := file.read(4 * MIB))
                if not data:
                    return self.setup.finish_file(sha256, path.name)

    def start(self, job: Job, with_data: bool) -> Started:
        """Behind address translation, the server is reached at another address than it listens on."""
        started = self._node.start(job, with_data)
        return started.model_copy(update={"endpoint": started.endpoint.model_copy(update={"host": self.reached_at})})


@contextmanager
def connect(
    server: str,
    catalogue: Catalogue,
    site: Site,
    say: Callable[[str], None],
    *,
    isolations: set[str] | None = None,
    address: str | None = None,
) -> Iterator[Remote]:
    """Check the host, copy innobench to it and start the agent. On the way out, all that was started there ends."""
    target, (chosen, port), timeout = SshTarget.parse(server), parse_address(address), link_timeout()
    facts = preflight.check(target, isolations or set())
    if not (bind := chosen or facts.address):
        raise HostError(f"{target} does not say which of its addresses was reached", "Pass --server-address.")
    harness = str(catalogue.harness)
    say(f"copying innobench to {target}")
    closures.copy(harness, target, facts)
    command = target.command([f"{harness}/bin/innobench", "agent", "--timeout", str(timeout)])
    with closing(Caller(command, str(target), timeout, say)) as client:
        node = _Proxy(client, target, facts, say)
        node.keep(harness)
        echo = node.setup.listen(bind, port)
        candidates = [echo.address] if chosen else [target.hostname(), echo.address]
        node.reached_at, exchanges = path.measure(candidates, echo.port, echo.token)
        addresses = {"address": echo.address, "port": port, "client_address": node.setup.client_address()}
        node.setup.open(site.model_copy(update=addresses))
        yield Remote(cast(Node, node), *path.timing(exchanges))
