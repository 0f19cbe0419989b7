"""A stand-in for nixpkgs and its binary cache, with store builds of today's apt and micromamba."""

import json
import shutil
import subprocess
from pathlib import Path

from support.flake import copy_of_flake, nix_mirror

WANTED = """
[clients]
suite = "forky"
packages = ["apt", "curl", "dpkg"]

[mamba]
packages = ["mamba=2.6"]
"""


def debian_address():
    listed = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"]
    targets = map(str.split, subprocess.run(listed, capture_output=True, text=True, check=True).stdout.splitlines())
    return next(address for address, *rest in targets if rest == ["bookworm", "main"])


def make(folder, debian_addresses):
    """The flake is `folder`/nixpkgs, and its binary cache `folder`/cache."""
    nixpkgs = folder / "nixpkgs"
    own = copy_of_flake(folder / "own")
    shutil.copytree(own / "modules/mirror", nixpkgs / "mirror")
    for name in ("flake.nix", "apt.sh"):
        shutil.copyfile(Path(__file__).with_name(name), nixpkgs / name)
    shutil.copyfile("/etc/ssl/certs/ca-certificates.crt", nixpkgs / "ca-bundle.crt")
    (mirrors := nixpkgs / "pkgs/build-support/fetchurl/mirrors.nix").parent.mkdir(parents=True)
    mirrors.write_text(f"{{ debian = [ {' '.join(map(json.dumps, debian_addresses))} ]; }}")

    for file, text in {"wanted.toml": WANTED, "build/relink.sh": "# another set\n"}.items():
        with (own / "modules/mirror" / file).open("a") as changed:
            changed.write(text)
    nix_mirror(own, "refresh", "clients", "mamba")
    shutil.copytree(own / "modules/mirror", nixpkgs / "own/modules/mirror")
    nix_mirror(own, "copy", "--to", f"file://{folder}/cache?compression=none", f"path:{nixpkgs}")
    return nixpkgs


def lock_to(flake, nixpkgs):
    """Makes that folder the flake's nixpkgs, as if flake.lock had always named it."""
    hashed = ["nix", "--extra-experimental-features", "nix-command", "hash", "path", nixpkgs]
    nar_hash = subprocess.run(hashed, capture_output=True, text=True, check=True).stdout.strip()
    lock = json.loads((flake / "flake.lock").read_text())
    for name in ("nixpkgs", "nixpkgs-2026"):
        lock["nodes"][name]["locked"] = {"type": "path", "path": str(nixpkgs), "narHash": nar_hash, "lastModified": 1}
    (flake / "flake.lock").write_text(json.dumps(lock))
