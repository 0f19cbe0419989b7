"""Adds virtual machines to this host: one for each kernel, booted when a server first needs it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial

from innobench.plan.server_spec import ServerSpec
from innobench.server import space
from innobench.server.host.cgroups import available_memory
from innobench.server.host.machine import Machine
from innobench.server.local_host import LocalHost
from innobench.server.protocols import Server, ServerHost, Survey
from innobench.server.storage import Snapshot
from innobench.server.vm import qemu
from innobench.server.vm.guest import Design, Guest, GuestEnded
from innobench.server.vm.server import GuestServer
from innobench.server.vm.service import GuestService
from innobench.util.errors import HostError, RunFault


class VmHost(ServerHost):
    """`designs` are by kernel. A contender without one is left to the `host`. `close` ends the guests."""

    shared_with_client = True

    def __init__(self, host: ServerHost, designs: Mapping[str, Design], say: Callable[[str], None]) -> None:
        self.isolations = host.isolations
        self._host = host
        self._designs = designs
        self._say = say
        self._guests: dict[str, Guest] = {}
        self._servers: list[GuestServer] = []

    def survey(self, *, probe: bool) -> Survey:
        return self._host.survey(probe=probe)

    def claim(self, holder: str) -> None:
        self._host.claim(holder)

    def load(self, spec: ServerSpec) -> Snapshot:
        if not spec.contender.kernel:
            self._make_room()
            return self._host.load(spec)
        with self._inside(spec) as (guest, there):
            snapshot = guest.caller.call("host", LocalHost.load, there)
            guest.design.disk.note(guest.caller.call("setup", GuestService.keep_snapshots))
            return snapshot

    def check_snapshot(self, spec: ServerSpec) -> None:
        """A guest that has ended checks all its snapshots when it runs again."""
        if not (kernel := spec.contender.kernel):
            self._host.check_snapshot(spec)
            return
        space.check(self._designs[kernel].disk.folder)
        if kernel in self._guests and self._guests[kernel].is_running:
            with self._inside(spec) as (guest, there):
                guest.caller.call("host", LocalHost.check_snapshot, there)

    def start(self, spec: ServerSpec, *, empty: bool = False) -> Server:
        if not (kernel := spec.contender.kernel):
            self._make_room()
            return self._host.start(spec, empty=empty)
        with self._inside(spec) as (guest, there):
            server = GuestServer(guest, there, partial(self._boot, kernel), empty=empty)
        self._servers = [server, *(other for other in self._servers if not other.is_closed)]
        return server

    def close(self) -> None:
        with ExitStack() as stack:
            for guest in self._guests.values():
                stack.callback(guest.close)

    @contextmanager
    def _inside(self, spec: ServerSpec) -> Iterator[tuple[Guest, ServerSpec]]:
        """The guest is all the isolation that the server needs. A full disk here shows there as any other fault."""
        guest = self._running(spec.contender.kernel)
        try:
            with guest.explaining(guest.kills()):
                yield guest, spec.relocated(guest.file).with_contender(isolation="none")
        except (RunFault, HostError):
            space.check(guest.design.disk.folder)
            raise

    def _running(self, kernel: str) -> Guest:
        if (guest := self._guests.get(kernel)) and guest.is_running:
            return guest
        design = self._designs[kernel]
        try:
            try:
                return self._boot(kernel)
            except GuestEnded as end:
                if qemu.DAMAGED not in end.log:
                    raise
            self._say(f"warning: the disk {design.disk.path} is damaged, so it is made and loaded again")
            design.disk.discard()
            return self._boot(kernel)
        except GuestEnded as end:
            raise HostError(f"{design.name} did not boot", end.cause, *end.details) from None

    def _boot(self, kernel: str) -> Guest:
        if earlier := self._guests.pop(kernel, None):
            earlier.close()
        self._make_room()
        guest = self._guests[kernel] = Guest(self._designs[kernel])
        return guest

    def _make_room(self) -> None:
        """A guest holds all of its memory. One without a server gives way if there is not as much again to be had."""
        busy = {server.guest for server in self._servers if not server.is_closed}
        for kernel, guest in list(self._guests.items()):
            free = available_memory(Machine(guest.design.disk.folder)) or 0
            if guest not in busy and free < guest.design.vm.memory_bytes:
                self._guests.pop(kernel).close()
