"""Calling Nix, the right way for a package set. It needs no catalogue, so it also works after `pip install`."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from innobench.catalogue.closures import closure_in
from innobench.engine import Closure
from innobench.errors import HostError, InputError

# sudo and ssh give a PATH without Nix.
PROFILES = ("/nix/var/nix/profiles/default/bin", "/run/current-system/sw/bin")
PROGRESS = re.compile(r"nix-mirror: |building '|copying path ")


def _failure(lines: list[str]) -> HostError | InputError:
    """A builder's own refusal if there is one, and otherwise Nix's error without its trace."""
    for line in lines:
        if refusal := re.search(r"> innobench: (.*)", line):
            return InputError(f"the engine cannot be used: {refusal[1]}")
    start = next((number for number, line in enumerate(lines) if line.startswith("error:")), 0)
    cause, *details = [line.strip() for line in lines[start:] if line.strip()] or ["it gave no reason"]
    cause = cause.removeprefix("error:").strip()
    if any("hash mismatch" in line for line in lines):
        details.append("The download was not used. Check the pin under engines/ against the vendor's published hash.")
    return HostError(cause or "Nix failed", *details[-16:])


@dataclass(frozen=True)
class Nix:
    package_set: str
    source: Path
    shell: str = "bash"

    def command(self) -> list[str]:
        if self.package_set == "mirror":
            return [self.shell, str(self.source / "scripts" / "nix-mirror")]
        program = shutil.which("nix") or shutil.which("nix", path=os.pathsep.join(PROFILES))
        if not program:
            raise HostError("nix is not on PATH", "Install Nix 2.18 or newer.")
        return [program, "--extra-experimental-features", "nix-command flakes"]

    def installable(self, attribute: str) -> str:
        source = str(self.source.resolve())
        if not re.fullmatch(r"[\w/.-]+", source, re.ASCII):  # older Nix cannot spell it in a flake reference
            source = self.run("store", "add-path", "--name", "source", source).strip()
        return f"path:{source}#{attribute}"

    def run(self, *arguments: str | Path, env: Mapping[str, str] | None = None) -> str:
        """Return what nix prints, passing on its lines about fetching and building as they come."""
        lines = []
        with (
            tempfile.TemporaryFile("w+") as output,
            subprocess.Popen(
                [*self.command(), *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                env={**os.environ, **(env or {})},
                errors="replace",
            ) as process,
        ):
            try:
                for line in process.stderr or ():
                    if PROGRESS.match(line):
                        print(re.sub(r"'/nix/store/\w+-(.*?)(\.drv)?'.*", r"\1", line), end="", file=sys.stderr)
                    else:
                        lines.append(line)
            except BaseException:
                process.terminate()
                raise
            if process.wait():
                raise _failure(lines)
            output.seek(0)
            return output.read()

    def build(self, installable: str, root: Path, *options: str, env: Mapping[str, str] | None = None) -> Path:
        """Build it, and keep it from the garbage collector for as long as the link `root` exists."""
        root.parent.mkdir(parents=True, exist_ok=True)
        self.run("build", *options, "--out-link", root.absolute(), installable, env=env)
        return root.readlink()

    def closure(self, path: str | Path) -> Closure:
        return closure_in(json.loads(self.run("path-info", "--json", "--recursive", path)), str(path))
