"""Calling scripts/nix-mirror as a user does, on copies of the flake that tests may change."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from innobench import catalogue
from innobench.util.errors import HostError

# Which of these Nix exits with depends on its version.
FAILED_BUILD = (1, 100)


def copy_of_flake(target):
    """With its docs and tests, as in a checkout."""
    shutil.copytree(os.environ["INNOBENCH_PROJECT"], target)
    for path in [target, *target.rglob("*")]:
        path.chmod(path.stat().st_mode | 0o200)
    return target


def nix_mirror(flake, *arguments, expect=0, env=None, cwd=None, prefix=()):
    if catalogue.load().package_set != "mirror":
        pytest.skip("this tests the mirror package set")
    done = subprocess.run(
        [*prefix, flake / "scripts" / "nix-mirror", *map(str, arguments)],
        cwd=cwd or flake,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode in (expect if expect is FAILED_BUILD else [expect]), done.stderr
    return done


def edit_lock(flake, lock, package, **changes):
    path = flake / "modules" / "mirror" / "locks" / f"{lock}.json"
    content = json.loads(path.read_text())
    next(entry for entry in content["packages"] if entry["name"] == package).update(changes)
    path.write_text(json.dumps(content))


def build_or_skip(request, roots):
    """Debian's moving suites drop their old packages, which is no fault of the code."""
    known = catalogue.load()
    try:
        return known.build(known.resolve(request), roots)
    except catalogue.Unavailable as error:
        pytest.skip(str(error))
    except HostError as error:
        if "no longer has" in error.cause and request.startswith(("mariadb-10.5", "mariadb-11.8", "mysql-9.7")):
            pytest.skip(str(error))
        raise


def path_without(folder, *patterns):
    """A folder for PATH with the system's programs, but for those whose names match."""
    folder.mkdir()
    for path in [Path(shutil.which("nix")), Path(shutil.which("nix-store")), *Path("/usr/bin").iterdir()]:
        if not any(map(path.match, patterns)) and not (folder / path.name).is_symlink():
            (folder / path.name).symlink_to(path)
    return folder
