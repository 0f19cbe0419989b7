"""A server in a guest."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from innobench.plan.server_spec import ServerSpec
from innobench.server import space
from innobench.server.protocols import ClientPlace, Recording
from innobench.server.remote.remote_server import RemoteServer
from innobench.server.vm.client import InGuest
from innobench.server.vm.guest import MORE_MEMORY, Guest, GuestEnded
from innobench.server.vm.service import GuestService
from innobench.util.units import MIB

# With less, the guest drops its programs from memory, and reads them again during the measurement.
_LEAST_AVAILABLE = 192 * MIB


class GuestServer(RemoteServer):
    """Making one starts it. Its `started` has the login from this host. `boot` gives a guest on the same disk."""

    def __init__(self, guest: Guest, spec: ServerSpec, boot: Callable[[], Guest], *, empty: bool) -> None:
        name = f"server-{secrets.token_hex(6)}"
        self._spec, self._boot, self._runner = spec, boot, InGuest(guest)
        self._inside = guest.caller.call("setup", GuestService.start, name, spec, empty=empty)
        door = guest.caller.call("setup", GuestService.let_in, name)
        self._folder, self._port = door.folder, guest.forward(door.port)
        outside = self._inside.endpoint.changed(port=self._port)
        super().__init__(guest.caller, name, self._inside.changed(endpoint=outside, vm=guest.report))
        self.client = ClientPlace(self._runner, self._inside.endpoint, guest.client_cpus)
        self._earlier_log, self._kills = "", guest.kills()
        self._is_down = self.is_closed = False

    @property
    def guest(self) -> Guest:
        return self._runner.guest

    def check(self, *, grace: float = 0) -> None:
        space.check(self.guest.design.disk.folder)
        with self.guest.explaining(self._kills):
            super().check(grace=grace)

    def start_recording(self, seconds: int, *, pausable: bool = False, host_only: bool = False) -> None:
        # A recording takes a clock that is set for a fault.
        if not self.guest.recordings:
            self.guest.set_clock()
        self.guest.recordings.add(self.service)
        super().start_recording(seconds, pausable=pausable, host_only=host_only)

    def stop_recording(self, *, abort: bool = False) -> Recording:
        self.guest.recordings.discard(self.service)
        if not abort:
            recording = super().stop_recording()
            is_short = self.caller.call("setup", GuestService.available_memory) < _LEAST_AVAILABLE
            return recording.changed(notes=[*recording.notes, MORE_MEMORY]) if is_short else recording
        with suppress(GuestEnded):
            if self._is_there:
                return super().stop_recording(abort=True)
        return Recording()

    def error_log(self) -> str:
        """If the guest has died, its console says more than nothing."""
        try:
            return self._earlier_log + ("" if self._is_down else super().error_log())
        except GuestEnded as end:
            return self._earlier_log + end.log

    def sync(self) -> None:
        self.caller.call("setup", GuestService.sync)

    @contextmanager
    def losing_power(self) -> Iterator[None]:
        log = self.error_log()
        self.pause()
        yield
        self.guest.close()
        self._earlier_log, self._is_down = log, True

    def power_on(self) -> None:
        self._runner.guest = self._boot()
        self.caller = self.guest.caller
        self.caller.call("setup", GuestService.read_ahead, self._spec)

    def recover(self) -> None:
        if not self._is_down:
            super().recover()
            return
        self.caller.call("setup", GuestService.start_again, self.service, self._spec, self._folder, self._inside)
        self._is_down = False
        self.guest.forward(self.caller.call("setup", GuestService.let_in, self.service).port, self._port)

    def close(self) -> None:
        self.is_closed = True
        self.guest.recordings.discard(self.service)
        if self._is_there:
            with suppress(GuestEnded):
                super().close()
                self.guest.stop_forwarding(self._port)

    @property
    def _is_there(self) -> bool:
        return self.guest.is_running and not self._is_down
