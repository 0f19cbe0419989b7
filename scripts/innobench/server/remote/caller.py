"""The near end of the link: starts the agent, and calls it."""

import os
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Concatenate, ParamSpec, TypeVar

from innobench.server.remote import calls
from innobench.server.remote.channel import Channel

_P = ParamSpec("_P")
_R = TypeVar("_R")

_FAREWELL = 90  # seconds for the agent to stop its server, which is longer than it allows itself

# Starts the program that leads to the agent, given its standard input, output and error.
Start = Callable[[int, int, IO[bytes]], subprocess.Popen[bytes]]


class Caller(ABC):
    """Use it from the main thread."""

    def __init__(self, start: Start, host: str, timeout: float, say: Callable[[str], None]) -> None:
        self._say = say
        self._host = host
        self._timeout = timeout
        self._failure: BaseException | None = None
        self._reason = ""
        self._closing = self._calling = False
        self._errors = tempfile.TemporaryFile("a+b")  # noqa: SIM115  (lives until `close`)
        (its_input, outgoing), (incoming, its_output) = os.pipe(), os.pipe()
        self.process = start(its_input, its_output, self._errors)
        os.close(its_input)
        os.close(its_output)
        self._channel = Channel(incoming, outgoing, timeout, self._on_end)

    @abstractmethod
    def _loss(self, reason: str, errors: str) -> BaseException:
        """The error for an agent that is gone, given what the program wrote to its standard error."""

    @property
    def is_open(self) -> bool:
        return not (self._reason or self._failure or self._closing)

    def _on_end(self, reason: str) -> None:
        try:
            self.process.wait(1)  # for its last words
        except subprocess.TimeoutExpired:
            self.process.kill()
        self._reason = reason

    def printed(self) -> str:
        """All that the program has written to its standard error."""
        file = self._errors.fileno()
        return os.pread(file, os.fstat(file).st_size, 0).decode(errors="replace")

    def _lost(self) -> BaseException:
        if self._failure is None:
            self._failure = self._loss(self._reason, self.printed())
        return self._failure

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
                self.process.wait(_FAREWELL)
        finally:
            self.process.kill()
            self.process.wait()
            self._errors.close()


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
