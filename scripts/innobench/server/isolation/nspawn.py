"""systemd-nspawn: a read-only container that needs root, but no systemd on the host."""

import signal
from contextlib import suppress
from pathlib import Path

from innobench.server.host.machine import Machine
from innobench.server.isolation.backend import WORK, Backend, Command, Obstacle, Sandbox, container_obstacle
from innobench.util.processes import is_root

_ON_CGROUP_2 = ["unshare", "--mount", "sh", "-c", 'mount -t cgroup2 none /sys/fs/cgroup && exec "$@"', "sh"]


def _machine(folder: Path) -> str:
    return f"innobench-{folder.name}"


def _tidy(folder: Path) -> None:
    """nspawn removes this itself only where /run is a tmpfs."""
    with suppress(OSError):
        Path("/run/systemd/nspawn/propagate", _machine(folder)).rmdir()


def _refuse(_data_dir: Path) -> Obstacle | None:
    return None if is_root() else Obstacle(cause="needs root", wrapper=[])


def _explain(output: str, machine: Machine) -> Obstacle | None:
    """From version 258, systemd works only with cgroup v2."""
    if "cgroup" in output and machine.text("sys/fs/cgroup/cgroup.controllers") is None:
        return Obstacle(
            cause="needs cgroup v2, which this host does not use",
            advice="The kernel option systemd.unified_cgroup_hierarchy=1 changes that for good.",
            wrapper=_ON_CGROUP_2,
        )
    return container_obstacle(output, machine)


def _launcher(sandbox: Sandbox) -> Command:
    folder = str(sandbox.folder).replace("\\", "\\\\").replace(":", "\\:")
    return [
        sandbox.catalogue.tool("systemd-nspawn"),
        *("--quiet", "--register=no", "--keep-unit", "--console=pipe", "--settings=no", "--link-journal=no"),
        *("--read-only", "--timezone=off", "--resolv-conf=off", "--kill-signal=SIGKILL"),
        f"--machine={_machine(sandbox.folder)}",
        "--hostname=innobench",
        f"--directory={sandbox.catalogue.container_root}",
        "--bind-ro=/nix/store",
        f"--bind={folder}:{WORK}",
        f"--rlimit=NOFILE={sandbox.open_files}",
        *(f"--setenv={name}={value}" for name, value in sandbox.environment.items()),
        "--",
    ]


# SIGTERM lets nspawn clear up after itself. Its lock file would be made beside the root, which is in the store.
BACKEND = Backend(
    _launcher, _explain, _refuse, death=signal.SIGTERM, environment={"SYSTEMD_NSPAWN_LOCK": "0"}, tidy=_tidy
)
