"""sysbench in the guest, beside its server, so that no virtual network lies between them."""

import secrets
from dataclasses import dataclass
from pathlib import Path

import innobench
from innobench.load.gauge import Gauge, LocalGauge
from innobench.load.program import Launch, LocalProgram, Program
from innobench.load.workloads.workload import LUA
from innobench.server.remote.caller import Caller, Proxy, forwarded
from innobench.server.vm.guest import Guest
from innobench.server.vm.service import GuestService


class _Part(Proxy):
    def __init__(self, caller: Caller) -> None:
        super().__init__(caller, f"client-{secrets.token_hex(6)}")

    def close(self) -> None:
        if self.caller.is_open:
            self.caller.call("setup", GuestService.end, self.service)


class _Program(_Part):
    child: int | None = None

    def __init__(self, caller: Caller, launch: Launch) -> None:
        super().__init__(caller)
        self.pid = caller.call("setup", GuestService.run_sysbench, self.service, launch)

    read = forwarded(LocalProgram.read)
    order = forwarded(LocalProgram.order)
    wait = forwarded(LocalProgram.wait)
    pause = forwarded(LocalProgram.pause)
    resume = forwarded(LocalProgram.resume)
    clock = forwarded(LocalProgram.clock)


class _Gauge(_Part):
    def __init__(self, caller: Caller, threads: int, pace: int | None) -> None:
        super().__init__(caller)
        self.path = caller.call("setup", GuestService.make_gauge, self.service, threads, pace)

    open_window = forwarded(LocalGauge.open_window)
    close_window = forwarded(LocalGauge.close_window)
    finished = forwarded(LocalGauge.finished)
    counts = forwarded(LocalGauge.counts)


@dataclass
class InGuest:
    """A `Runner`. After a power cut it is given the next guest."""

    guest: Guest

    @property
    def lua(self) -> Path:
        return self.guest.design.catalogue.harness / "lib/innobench" / LUA.relative_to(Path(innobench.__file__).parent)

    @property
    def emulated(self) -> bool:
        return self.guest.design.vm.emulated

    def file(self, path: Path) -> Path:
        return self.guest.file(path)

    def start(self, launch: Launch) -> Program:
        return _Program(self.guest.caller, launch)

    def gauge(self, threads: int, pace: int | None) -> Gauge:
        return _Gauge(self.guest.caller, threads, pace)
