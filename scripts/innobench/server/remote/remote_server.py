"""A server that the agent has started."""

from innobench.server.local_host import LocalServer
from innobench.server.protocols import ClientPlace, Started
from innobench.server.remote.caller import Caller, Proxy, forwarded
from innobench.server.remote.service import HostService


class RemoteServer(Proxy):
    client: ClientPlace | None = None

    def __init__(self, caller: Caller, service: str, started: Started) -> None:
        super().__init__(caller, service)
        self.started = started

    check = forwarded(LocalServer.check)
    get_ready = forwarded(LocalServer.get_ready)
    purge_binary_logs = forwarded(LocalServer.purge_binary_logs)
    settle = forwarded(LocalServer.settle)
    backlog = forwarded(LocalServer.backlog)
    clock = forwarded(LocalServer.clock)
    status = forwarded(LocalServer.status)
    counters = forwarded(LocalServer.counters)
    broken_invariants = forwarded(LocalServer.broken_invariants)
    pause = forwarded(LocalServer.pause)
    resume = forwarded(LocalServer.resume)
    start_recording = forwarded(LocalServer.start_recording)
    watch_client = forwarded(LocalServer.watch_client)
    stop_recording = forwarded(LocalServer.stop_recording)
    summary = forwarded(LocalServer.summary)
    error_log = forwarded(LocalServer.error_log)
    crash = forwarded(LocalServer.crash)
    recover = forwarded(LocalServer.recover)
    catch_up = forwarded(LocalServer.catch_up)
    disk_bytes = forwarded(LocalServer.disk_bytes)
    cpus = forwarded(LocalServer.cpus)

    def close(self) -> None:
        self.caller.call("setup", HostService.stop, self.service)
