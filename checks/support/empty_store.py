"""A machine with Nix and an empty store, made of namespaces."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest

PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
_ENTER = 'mount --bind "$0" /nix && for path in $HIDDEN; do {} || exit; done && {}exec "$@"'
_HIDE = 'if [ -d "$path" ]; then mount -t tmpfs none "$path"; else mount --bind /dev/null "$path"; fi'


@pytest.fixture(scope="module")
def folder(scratch, request):
    """A place for a test file's stores, which are too large to keep until the end."""
    programs = [name for name in ("unshare", "mount", "ip", "nix") if not shutil.which(name, path=PATH)]
    if lacking := programs + ["root"] * bool(os.geteuid()):
        pytest.skip(f"needs {', '.join(lacking)} from outside the Nix store")
    (made := scratch / request.path.stem).mkdir(mode=0o755)
    yield made
    shutil.rmtree(made)


@dataclass(frozen=True)
class EmptyStore:
    """It has no network unless it is `online`. `hidden` are files and folders of the host that it lacks."""

    folder: Path
    online: bool = False
    hidden: tuple = ()
    env: dict = field(default_factory=dict)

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
        env = {"PATH": PATH, "HIDDEN": " ".join(map(str, self.hidden))} | self.env
        enter = _ENTER.format(_HIDE, "" if self.online else "ip link set lo up && ")
        done = subprocess.run(
            [
                "unshare",
                "--mount",
                *["--net"] * (not self.online),
                "sh",
                "-c",
                enter,
                self.folder / "nix",
                *map(str, command),
            ],
            env=env | {name: str(self.folder / place) for name, place in own.items()},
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
