"""bubblewrap: the same read-only root through user namespaces, for a user who is not root."""

from innobench.run.isolation.backend import WORK, Backend, Box, Command, is_root, unprivileged


def _wrap(box: Box, command: Command) -> Command:
    return [
        box.catalogue.tool("bwrap"),
        *("--die-with-parent", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname", "innobench"),
        *(("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID") if is_root() else ()),
        *("--ro-bind", box.catalogue.container_root, "/"),
        *("--ro-bind", "/nix/store", "/nix/store"),
        *("--ro-bind-try", "/sys", "/sys"),
        *("--proc", "/proc", "--dev", "/dev"),
        *("--bind", box.folder, WORK),
        "--",
        *unprivileged(box, command),
    ]


BACKEND = Backend(_wrap)
