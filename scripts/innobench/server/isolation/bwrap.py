"""bubblewrap: the same read-only root through user namespaces, for a user who is not root."""

from innobench.server.host.machine import Machine
from innobench.server.isolation.backend import WORK, Backend, Command, Obstacle, Sandbox, container_obstacle
from innobench.util.processes import is_root

# Each kernel switch that denies user namespaces: its value then, a value that allows them, and a sign in the output.
_SWITCHES = {
    "user.max_user_namespaces": (0, 15000, "namespace"),
    "kernel.unprivileged_userns_clone": (0, 1, "namespace"),
    # Ubuntu lets the namespace be made, and denies what bwrap does in it first.
    "kernel.apparmor_restrict_unprivileged_userns": (1, 0, "uid map"),
}


def _explain(output: str, machine: Machine) -> Obstacle | None:
    for name, (denying, allowing, sign) in _SWITCHES.items():
        if sign in output and machine.sysctl(name) == denying:
            return Obstacle(
                cause=f"is denied user namespaces by {'AppArmor' if 'apparmor' in name else name}",
                command=f"sudo sysctl -w {name}={allowing}",
            )
    return container_obstacle(output, machine)


def _launcher(sandbox: Sandbox) -> Command:
    return [
        sandbox.catalogue.tool("bwrap"),
        *("--die-with-parent", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname", "innobench"),
        *(("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID") if is_root() else ()),
        *("--ro-bind", sandbox.catalogue.container_root, "/"),
        *("--ro-bind", "/nix/store", "/nix/store"),
        *("--ro-bind-try", "/sys", "/sys"),
        *("--proc", "/proc", "--dev", "/dev"),
        *("--bind", sandbox.folder, WORK),
        "--",
    ]


BACKEND = Backend(_launcher, _explain)
