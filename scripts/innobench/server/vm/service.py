"""What the agent does in a guest beyond what it does on any host: it also runs sysbench there."""

import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from innobench import catalogue
from innobench.load.gauge import LocalGauge
from innobench.load.program import Launch, LocalProgram
from innobench.model.vm import VmReport
from innobench.plan.server_spec import ServerSpec
from innobench.server.host import cpus
from innobench.server.host.machine import Machine
from innobench.server.launch import raise_open_files
from innobench.server.local_host import HostOptions, LocalServer
from innobench.server.protocols import Started
from innobench.server.remote.service import HostService
from innobench.server.vm.relay import Relay
from innobench.util.record import Record


class Door(Record):
    """The port of a server's relay, and the name of its folder."""

    port: int
    folder: str


class GuestService(HostService):
    def __init__(self, services: dict[str, object], say: Callable[[str], None]) -> None:
        super().__init__(services, say)
        self._catalogue = catalogue.load()
        self._relays: dict[str, Relay] = {}
        raise_open_files()

    def set_clock(self, now: float) -> None:
        time.clock_settime(time.CLOCK_REALTIME, now)

    def client_cpus(self, options: HostOptions) -> list[int]:
        return cpus.choose(options.server_cpus, options.client_cpus)[1]

    def sync(self) -> None:
        os.sync()

    def keep_snapshots(self) -> list[str]:
        """Returns their names, once they are on the disk."""
        os.sync()
        return self._storage.names()

    def available_memory(self) -> int:
        return Machine(self._storage.root).meminfo("MemAvailable") or 0

    def report(self) -> VmReport:
        machine = Machine(self._storage.root)
        return VmReport(
            release=os.uname().release,
            cpus=len(machine.topology),
            memory_bytes=machine.meminfo("MemTotal") or 0,
            file_system=machine.mount.file_system if machine.mount else "",
            io_scheduler=(machine.disk and machine.selected(machine.disk / "queue/scheduler")) or "",
        )

    def read_ahead(self, spec: ServerSpec) -> None:
        """A server that starts again should not be timed while its program comes through the shared folder."""
        spec.build.server.read_bytes()

    def start_again(self, name: str, spec: ServerSpec, folder: str, started: Started) -> None:
        self._services[name] = self._host.start_again(spec, folder, started)

    def let_in(self, name: str) -> Door:
        server = self._services[name]
        assert isinstance(server, LocalServer)
        relay = self._relays[name] = Relay(server.process.port)
        return Door(port=relay.port, folder=server.process.launcher.folder.name)

    def stop(self, name: str) -> None:
        """The room that its files took goes back to the host now, and not during a measurement."""
        if relay := self._relays.pop(name, None):
            relay.close()
        super().stop(name)
        os.sync()
        with suppress(OSError):
            subprocess.run(["/bin/fstrim", self._storage.root], capture_output=True, check=False)

    def run_sysbench(self, name: str, launch: Launch) -> int:
        program = self._services[name] = LocalProgram(self._catalogue, launch)
        return program.pid

    def make_gauge(self, name: str, threads: int, pace: int | None) -> str:
        gauge = self._services[name] = LocalGauge(threads, pace)
        return gauge.path

    def end(self, name: str) -> None:
        if isinstance(part := self._services.pop(name), LocalProgram | LocalGauge):
            part.close()
