"""Putting the very bytes that were built here into another host's Nix store."""

from collections.abc import Mapping

from innobench.catalogue.store import program, query
from innobench.server.remote.preflight import Facts
from innobench.server.remote.ssh import SshTarget, last_lines, run
from innobench.util.errors import HostError


def copy(path: str, target: SshTarget, facts: Facts) -> None:
    """Send the parts of a closure that the host lacks. They are unsigned, which is why its user must be trusted."""
    # With a user in the address, Nix uses SSH even for `localhost`, where a forwarded port may lead elsewhere.
    host = f"[{target.host}]" if ":" in target.host else target.host
    store = f"ssh://{target.user or facts.user}@{host}?remote-program={facts.nix_store}"
    nix = [program("nix"), "--extra-experimental-features", "nix-command"]
    copied = run([*nix, "copy", "--no-check-sigs", "--to", store, path], NIX_SSHOPTS=" ".join(target.options()))
    if not copied.returncode:
        return
    # Nix reports a path that was changed here as no more than an unexpected end of file.
    if (verified := run([program("nix-store"), "--verify-path", *query("requisites", path)])).returncode:
        raise HostError(
            "a path in this host's Nix store has been changed, so it cannot be copied",
            last_lines(verified.stderr),
            "Repair it with `nix-store --repair-path`.",
        )
    raise HostError(
        f"{path} could not be copied to {target}",
        last_lines(copied.stderr),
        "Check the link and the free space under /nix there. What has arrived is not sent again.",
    )


def require_same(here: Mapping[str, str], there: Mapping[str, str], target: SshTarget) -> None:
    """Nix sends no path that the host already has, though a build of its own may hold other bytes under that name."""
    if different := sorted(path for path in here if here[path] != there.get(path)):
        raise HostError(
            f"{target} has its own, different build of {len(different)} of the paths to be run",
            *different[:5],
            "Remove them there with `nix-store --delete`, so that this host's are copied.",
        )
