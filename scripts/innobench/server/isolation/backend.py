"""The record that each isolation back end fills in."""

import re
import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.server.host.machine import Machine
from innobench.util.processes import is_root
from innobench.util.record import Record

NOBODY = 65534
WORK = Path("/work")

Command = list[str | Path]


@dataclass(frozen=True)
class Sandbox:
    """What a server may see: the store, and one folder of its own."""

    catalogue: Catalogue
    folder: Path
    open_files: int
    environment: dict[str, str]


class Obstacle(Record):
    """Why a back end cannot work on a host. `cause` follows its name in a sentence, such as "needs root".

    `output` is what its launcher printed. The fix is either a `command` that changes the host, or to run innobench
    again as root, with `wrapper` before it on the command line.
    """

    cause: str
    advice: str = ""
    command: str = ""
    wrapper: list[str] | None = None
    output: str = ""


@dataclass(frozen=True)
class Backend:
    """`launcher` gives the words that come before the server's command.

    `refuse` gives an obstacle that is known without trying, given the data directory. `explain` gives the one that
    made a trial fail, given the launcher's output, or None where the cause is unknown.

    `death` is the signal that the launcher gets when the harness dies, on which the server must die too. `tidy`
    removes what the launcher left on the host, given the server's folder.
    """

    launcher: Callable[[Sandbox], Command]
    explain: Callable[[str, Machine], Obstacle | None]
    refuse: Callable[[Path], Obstacle | None] = lambda _data_dir: None
    inside: Callable[[Path], Path] = lambda _folder: WORK
    death: signal.Signals = signal.SIGKILL
    environment: dict[str, str] = field(default_factory=dict)
    tidy: Callable[[Path], None] = lambda _folder: None

    def wrap(self, sandbox: Sandbox, command: Command) -> Command:
        """Drop root before the server starts. Changing the user clears the parent-death signal, so it is set again."""
        if is_root():
            user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            command = [sandbox.catalogue.tool("setpriv"), *user, "--pdeathsig=KILL", *command]
        return [*self.launcher(sandbox), *command]


def container_obstacle(output: str, machine: Machine) -> Obstacle | None:
    """Docker and Podman allow neither new namespaces nor mounts unless they are told to."""
    marks = (".dockerenv", "run/.containerenv", "run/systemd/container")
    if re.search("not permitted|[Pp]ermission", output) and any((machine.root / mark).exists() for mark in marks):
        return Obstacle(
            cause="is not allowed inside this container",
            advice="Start the container with `docker run --privileged` or `podman run --privileged`.",
        )
    return None
