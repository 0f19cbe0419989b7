"""No container: for the Nix sandbox, and as the baseline that shows what a container costs."""

import stat

from innobench.errors import HostError
from innobench.run.isolation.backend import Backend, Box, Command, is_root, unprivileged


def _wrap(box: Box, command: Command) -> Command:
    if ":" in str(box.folder):
        raise HostError(
            f"a server would take the colon in {box.folder.parents[1]} for the end of its temporary folder's name",
            "Choose a --data-dir without one, or another --isolation.",
        )
    closed = [parent for parent in box.folder.parents if not parent.stat().st_mode & stat.S_IXOTH]
    if is_root() and closed:
        raise HostError(
            f"the server does not run as root, and so cannot enter {closed[-1]}",
            "Choose a --data-dir that every user can reach, or use --isolation nspawn.",
        )
    return unprivileged(box, command)


BACKEND = Backend(_wrap, inside=lambda folder: folder)
