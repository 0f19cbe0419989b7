"""Calling Nix, the right way for a package set. It needs no catalogue, so it also works after `pip install`."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from innobench.catalogue import store


@dataclass(frozen=True)
class Nix:
    """`source` is the flake. `scripts` is the source of another innobench, if its nix-mirror is to be used."""

    package_set: str
    source: Path
    shell: str = "bash"
    scripts: Path | None = None

    def command(self) -> list[str]:
        if self.package_set == "mirror":
            return [self.shell, str((self.scripts or self.source) / "scripts" / "nix-mirror")]
        return [store.program("nix"), "--extra-experimental-features", "nix-command flakes"]

    def installable(self, attribute: str) -> str:
        source = str(self.source.resolve())
        if not re.fullmatch(r"[\w/.-]+", source, re.ASCII):  # older Nix cannot spell it in a flake reference
            with tempfile.TemporaryDirectory(prefix="innobench-") as work:
                source = store.add(shutil.copytree(source, Path(work, "source"), symlinks=True))
        return f"path:{source}#{attribute}"

    def run(self, *arguments: str | Path, env: Mapping[str, str] | None = None) -> str:
        return store.call([*self.command(), *arguments], env)

    def build(self, installable: str, root: Path, *options: str, env: Mapping[str, str] | None = None) -> Path:
        """Build it, and keep it from the garbage collector for as long as the link `root` exists."""
        root.parent.mkdir(parents=True, exist_ok=True)
        self.run("build", *options, "--out-link", root.absolute(), installable, env=env)
        return root.readlink()

    def build_engine(self, engine_id: str, root: Path) -> Path:
        return self.build(self.installable(f'engines."{engine_id}"'), root)
