"""Child processes that cannot outlive the harness and inherit nothing from its environment."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

ENVIRONMENT = {"LC_ALL": "C", "TZ": "UTC0"}
# For every client program. If it gets no address, it then fails, and does not reach the host's default server.
NO_DEFAULT_SERVER = {"MYSQL_UNIX_PORT": "/dev/null/no-default-socket"}

Stream = IO[bytes] | int


@dataclass(frozen=True)
class Spawner:
    """Call `spawn` from the main thread: the parent-death signal fires when the spawning thread ends."""

    setpriv: Path
    taskset: Path

    def spawn(
        self,
        command: Sequence[str | Path],
        *,
        stdin: Stream = subprocess.DEVNULL,
        stdout: Stream = subprocess.DEVNULL,
        stderr: Stream = subprocess.STDOUT,
        env: Mapping[str, str] | None = None,
        cpus: Sequence[int] = (),
        cwd: Path | None = None,
        death: signal.Signals = signal.SIGKILL,
        descriptors: Sequence[int] = (),
    ) -> subprocess.Popen[bytes]:
        """Start a child in a session of its own, so that Ctrl-C reaches the harness alone, which then ends it."""
        pinning = [self.taskset, "--cpu-list", ",".join(map(str, cpus))] if cpus else []
        return subprocess.Popen(
            [str(word) for word in (self.setpriv, "--pdeathsig", death.name, *pinning, *command)],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            env={**ENVIRONMENT, **(env or {})},
            cwd=cwd or "/",
            start_new_session=True,
            pass_fds=descriptors,
        )


def is_root() -> bool:
    return os.geteuid() == 0


def stop(process: subprocess.Popen[bytes], grace: float = 5, first: signal.Signals = signal.SIGTERM) -> None:
    """Ask a child to end, and kill it if it has not after `grace` seconds."""
    process.send_signal(first)
    try:
        process.wait(grace)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
