"""The record that each isolation back end fills in."""

import os
import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from innobench.catalogue import Catalogue

NOBODY = 65534
WORK = Path("/work")

Command = list[str | Path]


@dataclass(frozen=True)
class Box:
    """What a server may see: the store, and one folder of its own."""

    catalogue: Catalogue
    folder: Path
    open_files: int
    environment: dict[str, str]


@dataclass(frozen=True)
class Backend:
    """`wrap` turns the server's command into the launcher's, and raises HostError where it cannot work.

    `death` is the signal that the launcher gets when the harness dies, on which the server must die too. `tidy`
    removes what the launcher left on the host, given the server's folder.
    """

    wrap: Callable[[Box, Command], Command]
    inside: Callable[[Path], Path] = lambda _folder: WORK
    death: signal.Signals = signal.SIGKILL
    environment: dict[str, str] = field(default_factory=dict)
    tidy: Callable[[Path], None] = lambda _folder: None


def is_root() -> bool:
    return os.geteuid() == 0


def unprivileged(box: Box, command: Command) -> Command:
    """Drop root before the server starts. Changing the user clears the parent-death signal, so it is set again."""
    if not is_root():
        return command
    user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    return [box.catalogue.tool("setpriv"), *user, "--pdeathsig=KILL", *command]
