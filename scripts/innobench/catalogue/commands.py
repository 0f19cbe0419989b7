"""The command that is running now, written out for a shell, so that a message can say exactly what to run."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from innobench.catalogue import added
from innobench.catalogue.catalogue import Catalogue
from innobench.catalogue.nix import Nix
from innobench.catalogue.store import STORE
from innobench.util.processes import is_root

_FROM_THE_APP = ("INNOBENCH_FLAKE_ENGINES",)
_KEPT_UNDER_SUDO = (*_FROM_THE_APP, "INNOBENCH_HOST_LOCK", "INNOBENCH_REVISION")


def this_program(catalogue: Catalogue) -> list[str]:
    if script := os.environ.get("INNOBENCH_NIX_MIRROR"):  # a store of the user's own cannot be seen from outside
        return [script, "run", str(Path(script).parents[1]), "--"]
    return [str(catalogue.harness / "bin/innobench")]


def recorded_program(harness: str, package_set: str, source: Path) -> list[str]:
    """The innobench that a campaign names, from the store if it is still there, and else from the copy of its source.

    Without `path:`, Nix would take a folder inside a git checkout for a part of that checkout.
    """
    program = Path(harness, "bin/innobench")
    if Path(harness).parent == STORE and program.exists() and "INNOBENCH_NIX_MIRROR" not in os.environ:
        return [str(program)]
    nix = Nix(package_set, source.resolve())
    return [*nix.command(), "run", "--no-write-lock-file", nix.installable("default"), "--"]


def again(program: Sequence[str], *, as_root: bool = False) -> str:
    """`program` with this command's arguments. sudo finds nix and the user's engines only if it is told where."""
    sudo = "SUDO_USER" in os.environ if is_root() else as_root
    variables = {
        name: os.environ[name] for name in (_KEPT_UNDER_SUDO if sudo else _FROM_THE_APP) if os.environ.get(name)
    }
    if sudo and added.read():
        variables["INNOBENCH_ENGINES"] = str(added.folder())
    words = shlex.join([*map("=".join, variables.items()), *program, *sys.argv[1:]])
    return f'sudo env "PATH=$PATH" {words}' if sudo else f"env {words}" if variables else words
