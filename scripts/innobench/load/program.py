"""The process of one sysbench, on the machine where it runs. All that is asked of it can travel to another as JSON."""

import mmap
import os
import select
import signal
import struct
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol

from pydantic import Field

from innobench.catalogue import Catalogue
from innobench.util.record import Record

GO, STOP, WAIT = "0", "1", "2"
# The origin of its own clock, and what that clock read at the start of this turn and of the one before.
_CLOCK, _CLOCK_OFFSET = struct.Struct("3d"), 8
_STILL = os.WSTOPPED | os.WEXITED | os.WNOWAIT


class Launch(Record):
    """`order` is the first that its threads get, and `login` the line of options that has the password.

    It works in a folder with these `links` and `files`, by their names.
    """

    arguments: list[str]
    env: dict[str, str]
    login: str = Field(repr=False)
    order: str = GO
    cpus: list[int] = []
    links: dict[str, Path] = {}
    files: dict[str, str] = Field(default={}, repr=False)

    @property
    def control(self) -> bytes:
        """What control.lua reads. sysbench also takes options from it, and skips the line with the order and clock."""
        return f"{self.order.ljust(_CLOCK_OFFSET + _CLOCK.size, '0')}\n{self.login}\n".encode()


class Program(Protocol):
    """`pid` is that on its own machine, and `child` the same if it is a child of this process."""

    pid: int
    child: int | None

    def read(self, timeout: float) -> bytes | None:
        """What it prints next, or None if it prints nothing in that time. Empty once its output has ended."""

    def order(self, order: str) -> None: ...

    def wait(self, timeout: float) -> int | None:
        """Its exit code, if it ends in that time."""

    def pause(self) -> None:
        """Returns when all its threads stand still, or it has ended."""

    def resume(self, seconds: float) -> bool:
        """Its own clock goes on from `seconds`. False if it was not standing still."""

    def clock(self) -> float:
        """Its own clock, which stands still while it does."""

    def close(self) -> None:
        """Kill it, if it still runs."""


class LocalProgram(Program):
    def __init__(self, catalogue: Catalogue, launch: Launch) -> None:
        with ExitStack() as stack:
            # It has no name, so no crash leaves the password behind.
            control = stack.enter_context(tempfile.TemporaryFile(buffering=0))
            control.write(launch.control)
            self._popen = catalogue.spawner.spawn(
                [catalogue.tool("sysbench"), *launch.arguments],
                stdin=control,
                stdout=subprocess.PIPE,
                env=launch.env,
                cpus=launch.cpus,
                cwd=_working_directory(launch, stack),
            )
            stack.enter_context(self._popen)
            stack.callback(self._popen.kill)
            self._control = stack.enter_context(mmap.mmap(control.fileno(), 0))
            self._cleanup = stack.pop_all()
        assert self._popen.stdout
        self.pid = self.child = self._popen.pid
        self._output = self._popen.stdout.fileno()
        self._poll = select.poll()
        self._poll.register(self._output, select.POLLIN)
        self._origin = self._turn_began = 0.0
        self._paused_at: float | None = None

    def read(self, timeout: float) -> bytes | None:
        return os.read(self._output, 65_536) if self._poll.poll(timeout * 1000) else None

    def order(self, order: str) -> None:
        self._control[:1] = order.encode()

    def wait(self, timeout: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._popen.wait(timeout)
        return None

    def pause(self) -> None:
        state = None
        while not state or state.si_code == os.CLD_CONTINUED:  # by something else, before it was seen to stop
            with suppress(ChildProcessError):  # which is the answer for one that has ended
                os.waitid(os.P_PID, self.pid, os.WCONTINUED | os.WNOHANG)
            os.kill(self.pid, signal.SIGSTOP)
            state = os.waitid(os.P_PID, self.pid, _STILL | os.WCONTINUED)
        self._paused_at = time.monotonic()

    def resume(self, seconds: float) -> bool:
        if not os.waitid(os.P_PID, self.pid, _STILL | os.WNOHANG):
            return False
        self._origin, self._paused_at = time.monotonic() - seconds, None
        _CLOCK.pack_into(self._control, _CLOCK_OFFSET, 1000 * self._origin, 1000 * seconds, 1000 * self._turn_began)
        self._turn_began = seconds
        os.kill(self.pid, signal.SIGCONT)
        return True

    def clock(self) -> float:
        return (self._paused_at or time.monotonic()) - self._origin

    def close(self) -> None:
        self._cleanup.close()


def _working_directory(launch: Launch, stack: ExitStack) -> Path | None:
    if not (launch.links or launch.files):
        return None
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="innobench-tls-")))
    for name, path in launch.links.items():
        (folder / name).symlink_to(path)
    for name, text in launch.files.items():
        (folder / name).write_text(text, encoding="ascii")
    return folder
