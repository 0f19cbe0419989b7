"""A machine with Nix, an empty store and no network, made of a mount and a network namespace."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_ENTER = 'mount --bind "$0" /nix && ip link set lo up && exec "$@"'


def lacking():
    programs = [name for name in ("unshare", "mount", "ip", "nix") if not shutil.which(name, path=PATH)]
    return programs + ["root"] * bool(os.geteuid())


@dataclass(frozen=True)
class EmptyStore:
    folder: Path

    @property
    def store(self):
        return self.folder / "nix" / "store"

    def holds(self, path):
        """A failed import leaves files behind, which Nix does not count as a path of its store."""
        return self.run("nix-store", "--check-validity", path, expect=None).returncode == 0

    def run(self, *command, cwd="/", expect=0):
        """Each call gets new namespaces and the same store. Nothing of this process's environment reaches it."""
        (self.folder / "nix").mkdir(parents=True, exist_ok=True)
        own = {"HOME": "home", "INNOBENCH_CACHE": "cache", "INNOBENCH_HOST_LOCK": "lock"}
        done = subprocess.run(
            ["unshare", "--mount", "--net", "sh", "-c", _ENTER, self.folder / "nix", *map(str, command)],
            env={"PATH": PATH} | {name: str(self.folder / place) for name, place in own.items()},
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done
