"""The innobench that ran a campaign, rebuilt or unpacked, and driven through its command line.

The catalogue, the settings and the planner may all have moved on since, so none of today's is used for the rerun.
"""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from innobench.analysis import differences
from innobench.catalogue import Nix
from innobench.catalogue.store import closure as closure_of
from innobench.jobs.reproduce import binary_cache, store
from innobench.jobs.reproduce.original import HARNESS
from innobench.jobs.reproduce.trust import Recipe
from innobench.model.engine import Closure
from innobench.results.verify import AlteredError
from innobench.util.child import Child
from innobench.util.errors import HostError, InnobenchError


def call(harness: Child, *arguments: str | Path, allow: Sequence[int] = (), fix: str = "") -> str:
    """Its standard output."""
    if (done := harness.run(*arguments)).returncode not in (0, *allow):
        raise HostError(f"the campaign's own innobench failed at `{arguments[0]}`, as it says above", fix)
    return done.stdout


def _build(recipe: Recipe, work: Path) -> Path:
    installed, original = recipe.installed, recipe.original
    package_set = original.environment.package_set
    if installed and recipe.has_our_source:
        if installed.package_set == package_set:
            return installed.harness
        source = installed.source
    else:
        source = shutil.copytree(original.root / "source", work / "source", symlinks=True)
    nix = Nix(package_set, source, installed.runner.shell, installed.source) if installed else Nix(package_set, source)
    try:
        harness = nix.build(nix.installable("default"), work / "harness", "--no-write-lock-file")
        # An older nix-mirror works only with the host's own apt and micromamba, so it is left nothing to download.
        for pin in Child(harness).catalogue["pins"] if package_set == "mirror" else ():
            if pin["id"] in original.engines and pin["reason"] is None:
                nix.build_engine(pin["id"], work / "roots" / pin["id"])
    except InnobenchError as error:
        raise HostError(
            f"the campaign's source does not build on the {package_set} package set here",
            str(error),
            "If its packages have left the mirrors, ask the author for an `innobench archive` of the campaign.",
        ) from None
    return harness


def _unpack(recipe: Recipe, cache: Path, work: Path) -> Child:
    original, nix = recipe.original, store.nix_of(recipe.installed)
    binary_cache.load(nix, original, cache)
    for name, closure in original.closures.items():
        nix.build(closure.path, work / "roots" / name)
    engines = {name: closure.path for name, closure in original.engines.items()}
    harness = Child(Path(original.closures[HARNESS].path), {"INNOBENCH_BUILT": json.dumps(engines)})
    if changed := differences.files(harness.parts["source"], original.root / "source"):
        raise AlteredError(
            f"the archived innobench was not built from {original.root / 'source'}",
            f"They differ in {changed[0].subject!r}.",
            "Build from that source instead, with --from-source.",
        )
    return harness


def obtain(recipe: Recipe, work: Path) -> tuple[Child, dict[str, Closure]]:
    """The harness, and the closures that it will really run, under the same names as in the campaign."""
    original, nix = recipe.original, store.nix_of(recipe.installed)
    if recipe.cache:
        harness = _unpack(recipe, recipe.cache, work)
        paths = {name: path for name, closure in original.closures.items() if (path := Path(closure.path)).exists()}
    else:
        harness = Child(_build(recipe, work), {"INNOBENCH_BUILT": ""})
        fix = (
            "If an engine comes from the author's flake, run this through it: `nix run FLAKE -- reproduce`.\n"
            "If a pin has left its mirror, or was the author's own build, ask for an `innobench archive`."
        )
        builds = json.loads(call(harness, "engines", "build", *original.engines, fix=fix))
        paths = {HARNESS: harness.path, "tools": harness.parts["tools"]}
        paths |= {name: build["closure"]["path"] for name, build in zip(original.engines, builds, strict=True)}
    closures = {name: closure_of(path) for name, path in paths.items()}
    store.require_unaltered(nix, closures.values())
    harness.env["INNOBENCH_REVISION"] = original.environment.revision or ""
    return harness, closures
