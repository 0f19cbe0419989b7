"""From an SSH target to a host that starts servers."""

import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, partial

from innobench.catalogue import Catalogue, store
from innobench.model.host import Link
from innobench.plan.server_spec import ServerSpec
from innobench.server.isolation.choice import Isolations
from innobench.server.local_host import HostOptions, LocalHost
from innobench.server.process import Address
from innobench.server.protocols import Server, ServerHost
from innobench.server.remote import closures, path, preflight
from innobench.server.remote.caller import Caller, Proxy, forwarded
from innobench.server.remote.channel import link_timeout
from innobench.server.remote.files import send_file
from innobench.server.remote.remote_server import RemoteServer
from innobench.server.remote.service import HostService
from innobench.server.remote.ssh import SshTarget
from innobench.server.remote.ssh_caller import SshCaller
from innobench.server.storage import Snapshot
from innobench.util.errors import HostError, InputError

_ADDRESS = re.compile(r"(?:\[(?P<literal>[^\s\[\]]+)\]|(?P<name>[\w.-]*))(?::(?P<port>\d{1,5}))?", re.ASCII)


def parse_address(text: str | None) -> tuple[str | None, int]:
    """`ADDRESS`, `ADDRESS:PORT` or `:PORT`. Port 0 is any free one."""
    text = (text or "").strip()
    match = _ADDRESS.fullmatch(f"[{text}]" if text.count(":") > 1 and "[" not in text else text)
    if not match or int(match["port"] or 0) >= 2**16:
        raise InputError(f"--server-address {text!r} is not an address", "Write it like 10.0.0.2, or 10.0.0.2:3307.")
    return match["literal"] or match["name"] or None, int(match["port"] or 0)


class RemoteHost(Proxy):
    """An engine, or a file of the user's, is copied there when a server first needs it."""

    shared_with_client = False

    def __init__(self, caller: Caller, target: SshTarget, facts: preflight.Facts, say: Callable[[str], None]) -> None:
        super().__init__(caller, "host")
        self.isolations = Isolations(cache(lambda name: caller.call("setup", HostService.obstacle, name)))
        self._target = target
        self._facts = facts
        self._say = say
        self._engines: set[str] = set()
        self._file_there = cache(partial(send_file, caller, str(target), say))

    survey = forwarded(LocalHost.survey)
    claim = forwarded(LocalHost.claim)

    def open(self, options: HostOptions, bind: str, port: int, *, aliases: list[str]) -> None:
        """Find the way that sysbench will take. Behind address translation that is an alias, and not `bind`."""
        echo = self.caller.call("setup", HostService.listen, bind, port)
        self._reached_at, exchanges = path.measure([*aliases, echo.address], echo.port, echo.token)
        self._round_trip_ms, self._offset_ms = path.timing(exchanges)
        address = Address(host=echo.address, port=port, client=self.caller.call("setup", HostService.client_address))
        self.caller.call("setup", HostService.open, options.changed(address=address))

    def link(self, client: str, server: str) -> Link:
        return Link(client=client, server=server, round_trip_ms=self._round_trip_ms, clock_offset_ms=self._offset_ms)

    def load(self, spec: ServerSpec) -> Snapshot:
        return self.caller.call(self.service, LocalHost.load, self._send(spec))

    def check_snapshot(self, spec: ServerSpec) -> None:
        self.caller.call(self.service, LocalHost.check_snapshot, self._send(spec))

    def start(self, spec: ServerSpec, *, empty: bool = False) -> Server:
        name = f"server-{secrets.token_hex(6)}"
        started = self.caller.call("setup", HostService.start, name, self._send(spec), empty=empty)
        endpoint = started.endpoint.changed(host=self._reached_at)
        return RemoteServer(self.caller, name, started.changed(endpoint=endpoint))

    def keep(self, store_path: str) -> None:
        there = self.caller.call("setup", HostService.keep, self._facts.nix_store, store_path)
        closures.require_same(store.closure(store_path).hashes, there, self._target)

    def _send(self, spec: ServerSpec) -> ServerSpec:
        if (engine := spec.build.closure.path) not in self._engines:
            self._say(f"copying {spec.build.engine.id} to {self._target}")
            closures.copy(engine, self._target, self._facts)
            self.keep(engine)
            self._engines.add(engine)
        return spec.relocated(self._file_there)


@contextmanager
def connect(
    server: str,
    catalogue: Catalogue,
    options: HostOptions,
    say: Callable[[str], None],
    *,
    isolations: set[str] | None = None,
    address: str | None = None,
) -> Iterator[ServerHost]:
    """Check the host, copy innobench to it and start the agent. On the way out, all that was started there ends."""
    target, (chosen, port), timeout = SshTarget.parse(server), parse_address(address), link_timeout()
    facts = preflight.check(target, isolations or set())
    if not (bind := chosen or facts.address):
        raise HostError(f"{target} does not say which of its addresses was reached", "Pass --server-address.")
    harness = str(catalogue.harness)
    say(f"copying innobench to {target}")
    closures.copy(harness, target, facts)
    command = target.command([f"{harness}/bin/innobench", "agent", "--timeout", str(timeout)])
    with closing(SshCaller(command, str(target), timeout, say)) as caller:
        host = RemoteHost(caller, target, facts, say)
        host.keep(harness)
        host.open(options, bind, port, aliases=[] if chosen else [target.hostname()])
        yield host
