"""The near end of the link: starts the agent, calls it, and interrupts the campaign when it is gone."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import FrameType
from typing import Any, Concatenate, ParamSpec, TypeVar

from innobench.server.remote import calls
from innobench.server.remote.channel import Channel
from innobench.server.remote.ssh import last_lines
from innobench.util.errors import HostError

_P = ParamSpec("_P")
_R = TypeVar("_R")

_FAREWELL = 90  # seconds for the agent to stop its server, which is longer than it allows itself


class LinkLost(HostError):
    """No fault of a cell, which therefore is neither retried nor recorded as failed."""


def _ignore_ctrl_c() -> None:
    # ssh keeps the terminal, for its questions. Ctrl-C is for the harness, which needs ssh to stop the server.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class Caller:
    """Use it from the main thread. Like Ctrl-C, `LinkLost` is raised there at whatever it is doing.

    That may be waiting for sysbench or for the server, which on a cut link would take many minutes.
    """

    def __init__(self, command: Sequence[str], host: str, timeout: float, say: Callable[[str], None]) -> None:
        self._say = say
        self._main_thread = threading.get_ident()
        self._host = host
        self._timeout = timeout
        self._failure: BaseException | None = None
        self._reason = ""
        self._closing = False
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (lives until `close`)
        (its_input, outgoing), (incoming, its_output) = os.pipe(), os.pipe()
        self._process = subprocess.Popen(
            command, stdin=its_input, stdout=its_output, stderr=self._errors, preexec_fn=_ignore_ctrl_c
        )
        os.close(its_input)
        os.close(its_output)
        self._calling = False
        self._usual_handler = signal.signal(signal.SIGUSR1, self._interrupt)
        self._channel = Channel(incoming, outgoing, timeout, self._on_end)

    def _on_end(self, reason: str) -> None:
        try:
            self._process.wait(1)  # for its last words
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._reason = reason
        if not self._closing:
            signal.pthread_kill(self._main_thread, signal.SIGUSR1)

    def _lost(self) -> BaseException:
        if self._failure is None:
            self._errors.seek(0)
            self._failure = LinkLost(
                f"lost the link to {self._host}: {self._reason}",
                last_lines(self._errors.read().decode(errors="replace")),
                f"The server there stops by itself within {self._timeout:g} s. Restore the connection, then run again.",
            )
        return self._failure

    def _interrupt(self, _number: int, _frame: FrameType | None) -> None:
        if self._reason and not (self._closing or self._calling or self._failure):
            raise self._lost()

    def call(
        self, service: str, method: Callable[Concatenate[Any, _P], _R], /, *arguments: _P.args, **named: _P.kwargs
    ) -> _R:
        """Run a method of one of the agent's services."""
        if self._failure:
            raise self._failure
        request = calls.request(service, method, *arguments, **named)
        try:
            self._calling = True
            self._channel.send(request)
            while (reply := self._channel.receive()) and "say" in reply:
                self._say(f"{self._host}: {reply['say']}")
        except BaseException as interruption:
            # The agent is still busy with this call. Hanging up is what makes it stop and clean up.
            self._failure = interruption
            self._channel.hang_up()
            raise
        finally:
            self._calling = False
        if reply is None or self._reason:
            raise self._lost()
        result: _R = calls.result(method, reply, self._host)
        return result

    def close(self) -> None:
        """Hang up, and wait until the agent has stopped what it started."""
        self._closing = True
        self._channel.hang_up()
        try:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_FAREWELL)
        finally:
            self._process.kill()
            self._process.wait()
            self._errors.close()
            signal.signal(signal.SIGUSR1, self._usual_handler)


class Proxy:
    """Stands for one of the agent's services."""

    def __init__(self, caller: Caller, service: str) -> None:
        self.caller = caller
        self.service = service


def forwarded(method: Callable[Concatenate[Any, _P], _R]) -> Callable[Concatenate[Proxy, _P], _R]:
    """A proxy's method that runs `method` on the other host, and has its signature."""

    def call(proxy: Proxy, /, *arguments: _P.args, **named: _P.kwargs) -> _R:
        return proxy.caller.call(proxy.service, method, *arguments, **named)

    return call
