"""systemd-nspawn: a read-only container that needs root, but no systemd on the host."""

import signal
from contextlib import suppress
from pathlib import Path

from innobench.errors import HostError
from innobench.run.isolation.backend import WORK, Backend, Box, Command, is_root, unprivileged


def _machine(folder: Path) -> str:
    return f"innobench-{folder.name}"


def _tidy(folder: Path) -> None:
    """nspawn removes this itself only where /run is a tmpfs."""
    with suppress(OSError):
        Path("/run/systemd/nspawn/propagate", _machine(folder)).rmdir()


def _wrap(box: Box, command: Command) -> Command:
    if not is_root():
        raise HostError("systemd-nspawn needs root", "Run as root, or use --isolation bwrap.")
    folder = str(box.folder).replace("\\", "\\\\").replace(":", "\\:")
    return [
        box.catalogue.tool("systemd-nspawn"),
        *("--quiet", "--register=no", "--keep-unit", "--console=pipe", "--settings=no", "--link-journal=no"),
        *("--read-only", "--timezone=off", "--resolv-conf=off", "--kill-signal=SIGKILL"),
        f"--machine={_machine(box.folder)}",
        "--hostname=innobench",
        f"--directory={box.catalogue.container_root}",
        "--bind-ro=/nix/store",
        f"--bind={folder}:{WORK}",
        f"--rlimit=NOFILE={box.open_files}",
        *(f"--setenv={name}={value}" for name, value in box.environment.items()),
        "--",
        *unprivileged(box, command),
    ]


# SIGTERM lets nspawn clear up after itself. Its lock file would be made beside the root, which is in the store.
BACKEND = Backend(_wrap, death=signal.SIGTERM, environment={"SYSTEMD_NSPAWN_LOCK": "0"}, tidy=_tidy)
