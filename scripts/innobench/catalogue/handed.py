"""Engines that are already built: those of another flake, and all of them where Nix cannot be called."""

import json
import os
from pathlib import Path

from innobench.catalogue.kernels import is_kernel
from innobench.catalogue.pins import Pin, checked_name
from innobench.model.engine import Engine


def _paths(variable: str) -> dict[str, Path]:
    return {name: Path(path) for name, path in json.loads(os.environ.get(variable) or "{}").items()}


def engine_at(built: Path, suffix: str) -> Engine:
    """A user's own build, as its engine.json describes it."""
    found = json.loads((built / "engine.json").read_text())
    family, version = found["family"], found["version"]
    return Engine(id=f"{family}-{version}-{suffix}", family=family, version=version, origin="added")


def flake_pins() -> list[Pin]:
    """The `engines` that a flake gave to lib.mkOutputs."""
    named = {checked_name(name): path for name, path in _paths("INNOBENCH_FLAKE_ENGINES").items()}
    return [Pin(engine=engine_at(path, name), name=name, built=path) for name, path in named.items()]


def built() -> dict[str, Path]:
    """Engines by id, and kernels by the name of their closure."""
    return _paths("INNOBENCH_BUILT")


def with_built(pins: list[Pin]) -> list[Pin]:
    """The pins, with each engine of INNOBENCH_BUILT marked as available. One that has no pin here gets one."""
    known = {pin.engine.id: pin for pin in pins}
    for engine_id, path in built().items():
        if is_kernel(engine_id):
            continue
        pin = known.get(engine_id) or Pin(engine=engine_at(path, "").changed(id=engine_id))
        known[engine_id] = pin.changed(reason=None, built=path)
    return list(known.values())


def graph() -> Path | None:
    """The file of NAR hashes that takes Nix's place inside a build and on a cluster's nodes."""
    return Path(path) if (path := os.environ.get("INNOBENCH_GRAPH")) else None
