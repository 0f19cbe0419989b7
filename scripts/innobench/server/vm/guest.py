"""One virtual machine, from its boot to its end."""

import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO

from innobench.catalogue import Catalogue
from innobench.catalogue.kernels import GuestImage
from innobench.catalogue.store import STORE
from innobench.model.vm import Vm
from innobench.server import space
from innobench.server.local_host import HostOptions
from innobench.server.process import free_port
from innobench.server.remote.caller import Caller
from innobench.server.remote.channel import link_timeout
from innobench.server.remote.files import send_file
from innobench.server.remote.ssh import last_lines
from innobench.server.vm import processors, qemu
from innobench.server.vm.disk import Disk
from innobench.server.vm.service import GuestService
from innobench.util.errors import HostError, RunFault

_BOOT_SECONDS = 600
_KILLED = "Out of memory"
MORE_MEMORY = "The virtual machine ran short of memory. Give it more with --vm-memory."


@dataclass(frozen=True)
class Design:
    """All that a guest is booted from. `options` are for its agent."""

    catalogue: Catalogue
    image: GuestImage
    vm: Vm
    disk: Disk
    options: HostOptions
    say: Callable[[str], None]

    @property
    def name(self) -> str:
        return f"the guest with Linux {self.image.version}"


class GuestEnded(RunFault):
    """A fault like a server's death, since another attempt boots another guest. `log` is its console."""


class _Link(Caller):
    def _loss(self, reason: str, errors: str) -> BaseException:
        # The kernel lists its registers and modules after the line that says why it gives up.
        causes = [line for line in errors.splitlines() if "Kernel panic" in line or _KILLED in line]
        causes = [*causes[-2:], *([MORE_MEMORY] if _KILLED in errors else [])]
        code = self.process.poll() or 0
        how = f"QEMU was ended by signal {-code}" if code < 0 and "closed" in reason else reason
        return GuestEnded(f"{self._host} has stopped: {how}", *(causes or [last_lines(errors)]), log=errors)


class Guest:
    """Making one boots it. Its QEMU dies with the main thread, however that ends."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.recordings: set[str] = set()
        design.disk.provide()
        with ExitStack() as stack:
            self._monitor = stack.enter_context(closing(qemu.Monitor()))
            self._cpus = processors.choose(design.vm.cpus)
            self.caller = stack.enter_context(closing(_Link(self._spawn, design.name, link_timeout(), design.say)))
            stack.callback(self.caller.process.kill)
            with self._booting():
                self.caller.call("setup", GuestService.open, design.options)
            self._monitor.greet()
            self._monitor.pin(self._cpus.numbers)
            self.set_clock()
            self.client_cpus = self.caller.call("setup", GuestService.client_cpus, design.options)
            self.report = self.caller.call("setup", GuestService.report)
            if departures := self.report.departures(design.vm):
                raise HostError(f"{design.name} is not the machine that was planned", *departures)
            self._cleanup = stack.pop_all()
        self._send = cache(partial(send_file, self.caller, design.name, design.say))

    @property
    def is_running(self) -> bool:
        return self.caller.is_open

    def file(self, path: Path) -> Path:
        return path if path.is_relative_to(STORE) else self._send(path)

    def kills(self) -> int:
        """How often its kernel has killed a process for want of memory."""
        return self.caller.printed().count(_KILLED)

    @contextmanager
    def explaining(self, kills_before: int) -> Iterator[None]:
        """To the agent, a server that the kernel has killed only seems to have died."""
        try:
            yield
        except RunFault as fault:
            if self.is_running and self.kills() > kills_before:
                fault.details.append(MORE_MEMORY)
            raise

    def set_clock(self) -> None:
        """Its telemetry is matched with times that are taken here, and nothing else keeps the two clocks together."""
        self.caller.call("setup", GuestService.set_clock, time.time())

    def forward(self, guest_port: int, host_port: int = 0) -> int:
        """Returns the port on this host: the one that is named, or any."""
        for _ in range(3):
            if self._monitor.forward(port := host_port or free_port("127.0.0.1", 0), guest_port):
                return port
        raise RunFault(f"port {port} of this host is taken, so {self.design.name} cannot be reached there")

    def stop_forwarding(self, host_port: int) -> None:
        self._monitor.stop_forwarding(host_port)

    def close(self) -> None:
        """It is a power cut. The agent has put on the disk whatever is to last."""
        self._cleanup.close()

    def _spawn(self, stdin: int, stdout: int, stderr: IO[bytes]) -> subprocess.Popen[bytes]:
        design, monitor = self.design, self._monitor.theirs.fileno()
        variables = [f"harness={design.catalogue.harness}", f"timeout={link_timeout():g}"]
        command = qemu.booting(
            design.image, emulated=design.vm.emulated, memory_bytes=design.vm.memory_bytes, variables=variables
        )
        command += qemu.devices(design.disk.path, cpus=design.vm.cpus, threads=self._cpus.threads, monitor=monitor)
        return design.catalogue.spawner.spawn(command, stdin=stdin, stdout=stdout, stderr=stderr, descriptors=[monitor])

    @contextmanager
    def _booting(self) -> Iterator[None]:
        """The link has no time limit until the agent has spoken."""
        (timer := threading.Timer(_BOOT_SECONDS, self.caller.process.kill)).start()
        try:
            yield
        except GuestEnded:
            space.check(self.design.disk.folder)
            raise
        finally:
            timer.cancel()
