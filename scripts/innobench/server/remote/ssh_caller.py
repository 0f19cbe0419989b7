"""The link over SSH, which interrupts the campaign when it is gone."""

import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from functools import partial
from types import FrameType
from typing import IO

from innobench.server.remote.caller import Caller
from innobench.server.remote.ssh import last_lines
from innobench.util.errors import HostError


class LinkLost(HostError):
    """No fault of a cell, which therefore is neither retried nor recorded as failed."""


def _ignore_ctrl_c() -> None:
    # ssh keeps the terminal, for its questions. Ctrl-C is for the harness, which needs ssh to stop the server.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _start(command: Sequence[str], stdin: int, stdout: int, stderr: IO[bytes]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr, preexec_fn=_ignore_ctrl_c)


class SshCaller(Caller):
    """Like Ctrl-C, `LinkLost` is raised in the main thread at whatever it is doing.

    That may be waiting for sysbench or for the server, which on a cut link would take many minutes.
    """

    def __init__(self, command: Sequence[str], host: str, timeout: float, say: Callable[[str], None]) -> None:
        self._main_thread = threading.get_ident()
        self._usual_handler = signal.signal(signal.SIGUSR1, self._interrupt)
        super().__init__(partial(_start, command), host, timeout, say)

    def _loss(self, reason: str, errors: str) -> BaseException:
        return LinkLost(
            f"lost the link to {self._host}: {reason}",
            last_lines(errors),
            f"The server there stops by itself within {self._timeout:g} s. Restore the connection, then run again.",
        )

    def _on_end(self, reason: str) -> None:
        super()._on_end(reason)
        if not self._closing:
            signal.pthread_kill(self._main_thread, signal.SIGUSR1)

    def _interrupt(self, _number: int, _frame: FrameType | None) -> None:
        if self._reason and not (self._closing or self._calling or self._failure):
            raise self._lost()

    def close(self) -> None:
        try:
            super().close()
        finally:
            signal.signal(signal.SIGUSR1, self._usual_handler)
