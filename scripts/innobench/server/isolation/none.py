"""No container: for hosts that allow none, the Nix sandbox, and the baseline that shows what a container costs."""

import stat
from pathlib import Path

from innobench.server.host.machine import Machine
from innobench.server.isolation.backend import NOBODY, Backend, Obstacle
from innobench.util.processes import is_root


def _refuse(data_dir: Path) -> Obstacle | None:
    if ":" in str(data_dir):
        return Obstacle(
            cause=f"would let a server take the colon in {data_dir} for the end of its temporary folder's name",
            advice="Choose a --data-dir without one.",
        )
    for folder in reversed((data_dir, *data_dir.parents)) if is_root() else ():
        if folder.exists() and not folder.stat().st_mode & stat.S_IXOTH:
            return Obstacle(
                cause=f"runs the server as another user than root, who cannot enter {folder}",
                advice="Choose a --data-dir that every user can reach.",
            )
    return None


def _explain(output: str, _machine: Machine) -> Obstacle | None:
    if is_root() and "setpriv" in output:
        cause = f"cannot run the server as user {NOBODY}, and a server never runs as root"
        return Obstacle(cause=cause, advice="Run innobench as an ordinary user.")
    return None


BACKEND = Backend(lambda _sandbox: [], _explain, _refuse, inside=lambda folder: folder)
