"""The catalogue that the flake wrote, joined with the user's own pins."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from innobench.catalogue import added
from innobench.catalogue.closures import closure_in
from innobench.catalogue.nix import Nix
from innobench.catalogue.pins import Input, Pin, choose
from innobench.engine import Build, Closure, Engine
from innobench.errors import InputError


class Catalogue:
    def __init__(self, data: dict[str, Any]) -> None:
        self.package_set: str = data["package_set"]
        self.source = Path(data["source"])
        self.harness = Path(data["harness"])
        self.revision = os.environ.get("INNOBENCH_REVISION") or None
        self.tools = Path(data["tools"])
        self.sysbench_scripts = (self.tools / "share" / "sysbench").resolve()
        self.container_root = self.tools / "container-root"
        self.client_env = {
            "MARIADB_PLUGIN_DIR": str((self.tools / "lib" / "client-plugins").resolve()),
            "LUA_PATH": f"{self.sysbench_scripts}/?.lua",
        }
        self.runner = Nix(self.package_set, self.source, data["shell"])
        self.shipped = [Pin(engine=Engine.model_validate(entry), **entry) for entry in data["pins"]]
        self._closures: dict[str, Closure] = {}

    @cached_property
    def pins(self) -> list[Pin]:
        """In order of preference. A vendor's file that the user has added takes the place of its unavailable pin."""
        own = added.read()
        taken = {pin.engine.id for pin in own}
        shipped = [pin for pin in self.shipped if pin.available or pin.engine.id not in taken]
        return shipped + [pin for pin in own if all(pin.engine.id != other.engine.id for other in shipped)]

    def resolve(self, request: str) -> Engine:
        return choose(request, self.pins).engine

    def between(self, first: Engine, last: Engine) -> list[Engine]:
        """From `first` to `last`, both included, with each available release of their family that lies between."""
        if first.family != last.family:
            raise InputError(f"{first.id} and {last.id} are of different families", "Give two releases of one family.")
        low, high = sorted([first.release, last.release])
        inner = {
            pin.engine.release: pin.engine
            for pin in reversed(self.pins)
            if pin.available and pin.engine.origin != "added"
            if pin.engine.family == first.family and low < pin.engine.release < high
        }
        ordered = [inner[release] for release in sorted(inner, reverse=first.release > last.release)]
        return [first] if first == last else [first, *ordered, last]

    def tool(self, name: str) -> Path:
        return self.tools / "bin" / name

    def nix(self, *arguments: str | Path, source: Path | None = None) -> str:
        return Nix(self.package_set, source or self.source, self.runner.shell).run(*arguments)

    def build(self, engine: Engine, roots: Path) -> Build:
        """Fetch and build the engine if need be. INNOBENCH_BUILT maps ids to paths that are used as they are."""
        pin = next((pin for pin in self.pins if pin.engine.id == engine.id), None)
        if handed := json.loads(os.environ.get("INNOBENCH_BUILT") or "{}").get(engine.id):
            path = self._keep(Path(handed), roots / engine.id)
        elif pin and pin.input:
            path = self.build_input(pin.input, roots / engine.id)
        else:
            attribute = f'engines."{self.resolve(engine.id).id}"'
            path = self.runner.build(self.runner.installable(attribute), roots / engine.id)
        described = json.loads((path / "engine.json").read_text())
        return Build(engine=engine, closure=self.closure_of(path), **described)

    def build_input(self, files: Input, root: Path) -> Path:
        # A flake takes no arguments, so the pin goes through the environment. Its hash keeps the build pure.
        variables = {"INNOBENCH_PIN": files.model_dump_json()}
        return self.runner.build(self.runner.installable("added"), root, "--impure", env=variables)

    def closures(self, roots: Path) -> dict[str, Closure]:
        self._keep(self.harness, roots / "innobench")  # it refers to the tools
        return {"innobench": self.closure_of(self.harness), "tools": self.closure_of(self.tools)}

    def closure_of(self, path: str | Path) -> Closure:
        if str(path) not in self._closures:
            graph = _handed_graph()
            found = closure_in(json.loads(graph.read_text()), str(path)) if graph else self.runner.closure(path)
            self._closures[str(path)] = found
        return self._closures[str(path)]

    def _keep(self, path: Path, root: Path) -> Path:
        return path if _handed_graph() else self.runner.build(str(path), root)


def _handed_graph() -> Path | None:
    """Inside a Nix build there is no Nix to ask, and no garbage collection to fear."""
    return Path(graph) if (graph := os.environ.get("INNOBENCH_GRAPH")) else None


def load() -> Catalogue:
    path = os.environ.get("INNOBENCH_CATALOGUE")
    if not path or not Path(path).is_file():
        raise InputError(
            "this command needs the engines and tools that Nix builds",
            "In a checkout, run it as `nix run . -- COMMAND`, or as `scripts/nix-mirror run . -- COMMAND`.",
        )
    return Catalogue(json.loads(Path(path).read_text()))
