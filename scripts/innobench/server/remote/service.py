"""What the agent does for the harness: it takes in programs and files, and runs a `LocalHost`."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from innobench import catalogue
from innobench.catalogue import store
from innobench.catalogue.roots import holding_roots
from innobench.plan.server_spec import ServerSpec
from innobench.results.checksums import digest
from innobench.results.marks import make_marked
from innobench.server.isolation.backend import Obstacle
from innobench.server.local_host import HostOptions, LocalHost, LocalServer
from innobench.server.protocols import Started
from innobench.server.remote.path import Echo
from innobench.server.storage import Storage
from innobench.util.errors import HostError
from innobench.util.paths import cache_dir, make_reachable
from innobench.util.record import Record


class Listening(Record):
    address: str
    port: int
    token: str


class HostService:
    """`services` is the agent's own table. It gains the host once the addresses are known, and then each server."""

    def __init__(self, services: dict[str, object], say: Callable[[str], None]) -> None:
        self._services = services
        self._say = say
        self._echo: Echo | None = None
        self._held = ExitStack()
        self._storage = Storage(cache_dir())

    def keep(self, nix_store: str, path: str) -> dict[str, str]:
        """Root a closure that has just arrived, and return its hashes."""
        os.environ["PATH"] = os.pathsep.join([str(Path(nix_store).parent), *os.get_exec_path()])
        roots = self._held.enter_context(holding_roots())
        store.call([nix_store, "--realise", path, "--add-root", roots / Path(path).name])
        return store.closure(path).hashes

    def listen(self, address: str, port: int) -> Listening:
        echo = self._echo = Echo(address, port)
        return Listening(address=echo.address, port=echo.port, token=echo.token)

    def client_address(self) -> str:
        assert self._echo and self._echo.peer, "the client has not connected"
        return self._echo.peer

    def open(self, options: HostOptions) -> None:
        self._storage = Storage(options.data_dir or cache_dir())
        self._host = self._held.enter_context(closing(LocalHost(catalogue.load(), options, self._say)))
        self._services["host"] = self._host

    def obstacle(self, isolation: str) -> Obstacle | None:
        return self._host.isolations.obstacle(isolation)

    def start(self, name: str, spec: ServerSpec, *, empty: bool) -> Started:
        server = self._services[name] = self._host.start(spec, empty=empty)
        return server.started

    def stop(self, name: str) -> None:
        if isinstance(server := self._services.pop(name, None), LocalServer):
            server.close()

    def close(self) -> None:
        self._held.close()

    def _draft(self, sha256: str) -> Path:
        return self._storage.received(sha256) / f".draft-{os.getpid()}"

    def find_file(self, sha256: str, name: str) -> Path | None:
        place = self._storage.received(sha256) / name
        return place if place.is_file() and digest(place) == sha256 else None

    def append_to_file(self, sha256: str, data: bytes) -> None:
        draft = self._draft(sha256)
        if not draft.exists():
            make_reachable(draft.parents[1])
            make_marked(draft.parent)
            draft.touch(mode=0o600)
        with draft.open("ab") as file:
            file.write(data)

    def finish_file(self, sha256: str, name: str) -> Path:
        draft = self._draft(sha256)
        if digest(draft) != sha256:
            draft.unlink()
            raise HostError(f"{name} changed while it was being sent", "Leave it alone, and run the command again.")
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        return draft.rename(draft.with_name(name))
