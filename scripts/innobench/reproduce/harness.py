"""The innobench that ran a campaign, rebuilt or unpacked, and driven through its command line.

The catalogue, the settings and the planner may all have moved on since, so none of today's is used for the rerun.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from innobench.catalogue import Nix
from innobench.catalogue.store import closure as closure_of
from innobench.engine import Closure
from innobench.errors import Exit, HostError, InnobenchError
from innobench.reproduce import binary_cache, store
from innobench.reproduce.original import HARNESS
from innobench.reproduce.trust import Recipe, changed_files
from innobench.results.verify import AlteredError

_GRACE_SECONDS = 10


@dataclass(frozen=True)
class Harness:
    path: Path
    env: dict[str, str] = field(default_factory=dict)

    @cached_property
    def catalogue(self) -> dict[str, Any]:
        return dict(json.loads((self.path / "share/innobench/catalogue.json").read_text()))

    def call(self, *arguments: str | Path, capture: bool = False, allow: Sequence[int] = (), fix: str = "") -> str:
        """Its messages reach the user directly, and it ends when this process does."""
        tether: list[str | Path] = [Path(self.catalogue["tools"]) / "bin/setpriv", "--pdeathsig", "TERM"]
        with subprocess.Popen(
            [*tether, self.path / "bin/innobench", *arguments],
            stdout=subprocess.PIPE if capture else sys.stderr,
            env={**os.environ, **self.env},
            text=True,
        ) as process:
            try:
                output, _ = process.communicate()
            except KeyboardInterrupt:
                # Ctrl-C has reached it as well, but a signal to this process alone has not.
                try:
                    process.wait(_GRACE_SECONDS)
                except subprocess.TimeoutExpired:
                    process.terminate()
                    process.wait()
                raise
        if process.returncode == Exit.INTERRUPTED:
            raise KeyboardInterrupt
        if process.returncode not in (0, *allow):
            raise HostError(f"the campaign's own innobench failed at `{arguments[0]}`, as it says above", fix)
        return output or ""


def _build(recipe: Recipe, work: Path) -> Path:
    own, original = recipe.own, recipe.original
    package_set = original.environment.package_set
    if own and recipe.own_source:
        if own.package_set == package_set:
            return own.harness
        source = own.source
    else:
        source = shutil.copytree(original.root / "source", work / "source", symlinks=True)
    nix = Nix(package_set, source, own.runner.shell if own else "bash")
    try:
        return nix.build(nix.installable("default"), work / "harness", "--no-write-lock-file")
    except InnobenchError as error:
        raise HostError(
            f"the campaign's source does not build on the {package_set} package set here",
            str(error),
            "If its packages have left the mirrors, ask the author for an `innobench archive` of the campaign.",
        ) from None


def _unpack(recipe: Recipe, cache: Path, work: Path) -> Harness:
    original, nix = recipe.original, store.nix_of(recipe.own)
    binary_cache.load(nix, original, cache)
    for name, closure in original.closures.items():
        nix.build(closure.path, work / "roots" / name)
    engines = {name: closure.path for name, closure in original.engines.items()}
    harness = Harness(Path(original.closures[HARNESS].path), {"INNOBENCH_BUILT": json.dumps(engines)})
    if changed := changed_files(Path(harness.catalogue["source"]), original.root / "source"):
        raise AlteredError(
            f"the archived innobench was not built from {original.root / 'source'}",
            f"They differ in {changed[0]!r}.",
            "Build from that source instead, with --from-source.",
        )
    return harness


def obtain(recipe: Recipe, work: Path) -> tuple[Harness, dict[str, Closure]]:
    """The harness, and the closures that it will really run, under the names that the campaign gave its own."""
    original, nix = recipe.original, store.nix_of(recipe.own)
    if recipe.cache:
        harness = _unpack(recipe, recipe.cache, work)
        closures = store.present(original.closures)
    else:
        harness = Harness(_build(recipe, work), {"INNOBENCH_BUILT": ""})
        fix = (
            "If an engine comes from the author's flake, run this through it: `nix run FLAKE -- reproduce`.\n"
            "If a pin has left its mirror, or was the author's own build, ask for an `innobench archive`."
        )
        builds = json.loads(harness.call("engines", "build", *original.engines, capture=True, fix=fix))
        paths = {HARNESS: harness.path, "tools": harness.catalogue["tools"]}
        paths |= {build["engine"]["id"]: build["closure"]["path"] for build in builds}
        closures = {name: closure_of(path) for name, path in paths.items()}
    store.require_unaltered(nix, closures.values())
    harness.env["INNOBENCH_REVISION"] = original.environment.revision or ""
    return harness, closures
