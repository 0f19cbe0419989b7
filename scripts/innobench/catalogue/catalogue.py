"""The catalogue that the flake wrote, joined with the user's own pins."""

import json
import os
import sys
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_args

from innobench.catalogue import added, gone, handed, ranges, store
from innobench.catalogue.closures import closure_in
from innobench.catalogue.kernels import GuestImage
from innobench.catalogue.nix import Nix
from innobench.catalogue.pins import Input, Pin, choose, is_range, with_origin
from innobench.model.engine import Build, Builds, Closure, Engine
from innobench.model.vm import closure_name
from innobench.util.errors import HostError, InputError
from innobench.util.processes import NO_DEFAULT_SERVER, Spawner

_READING = "`report`, `compare`, `audit`, `export`, `import` and `verify` work here as they are."


def _closure_of(path: Path) -> Closure:
    graph = handed.graph()
    return closure_in(json.loads(graph.read_text()), str(path)) if graph else store.closure(path)


class Catalogue:
    def __init__(self, data: dict[str, Any]) -> None:
        self.package_set: str = data["package_set"]
        self.source = Path(data["source"])
        self.harness = Path(data["harness"])
        self.revision = os.environ.get("INNOBENCH_REVISION") or None
        self.tools = Path(data["tools"])
        self.sysbench_scripts = (self.tools / "share" / "sysbench").resolve()
        self.time_zones = self.tools / "share" / "time-zones.sql"
        self.container_root = self.tools / "container-root"
        self.client_env = {
            "MARIADB_PLUGIN_DIR": str((self.tools / "lib" / "client-plugins").resolve()),
            "LUA_PATH": f"{self.sysbench_scripts}/?.lua",
            **NO_DEFAULT_SERVER,
        }
        self.spawner = Spawner(self.tool("setpriv"), self.tool("taskset"))
        self.runner = Nix(self.package_set, self.source, data["shell"])
        self.shipped = [Pin(engine=Engine.model_validate(entry), **entry) for entry in data["pins"]]
        self.kernels: dict[str, str] = data["kernels"]
        self._closure_of = cache(_closure_of)

    @cached_property
    def pins(self) -> list[Pin]:
        """In order of preference. A vendor's file that the user has added takes the place of its unavailable pin."""
        users_pins = [*handed.flake_pins(), *added.read()]
        taken = {pin.engine.id for pin in users_pins}
        pins = {pin.engine.id: pin for pin in self.shipped if pin.available or pin.engine.id not in taken}
        for pin in users_pins:
            pins.setdefault(pin.engine.id, pin)
        return handed.with_built(list(pins.values()))

    def resolve(self, request: str, *, unbuilt: Collection[str] = (), builds: Builds | None = None) -> Engine:
        """`unbuilt` are the ids of engines that failed to build, which then count as unavailable."""
        pins = [pin.changed(reason="it failed to build") if pin.engine.id in unbuilt else pin for pin in self.pins]
        return choose(request, pins, builds or "any").engine

    def between(self, first: Engine, last: Engine) -> list[Engine]:
        return ranges.between(first, last, self.pins)

    def written_out(self, request: str, builds: str = "any") -> list[str]:
        """A request for each engine in a range `A..B`. Any other request stays as it is."""
        if not is_range(request):
            return [request]
        kind: Builds = next((kind for kind in get_args(Builds) if kind == builds), "any")
        # Where a kind of build is preferred, an id alone could give another build of that release.
        return [
            engine.id if self.resolve(engine.id, builds=kind) == engine else with_origin(engine)
            for engine in ranges.in_range(request, self.pins, kind)
        ]

    def tool(self, name: str) -> Path:
        return self.tools / "bin" / name

    def require_store(self) -> None:
        """Without this, scripts/nix-mirror would build in a store of its own, which this process cannot see."""
        if not handed.graph():
            store.require(self.harness)

    def build(self, engine: Engine, roots: Path) -> Build:
        """Fetch and build the engine if need be."""
        self.require_store()
        pin = choose(engine.id, self.pins)
        if pin.built:
            path = self._keep(pin.built, roots / engine.id)
        elif handed.graph():
            raise InputError(
                f"{engine.id} cannot be built here, where Nix cannot be called",
                "If this is a flake's check, add the engine to `checkEngines`.",
            )
        elif pin.input:
            path = self.build_input(pin.input, roots / engine.id)
        else:
            try:
                path = self.runner.build_engine(pin.engine.id, roots / engine.id)
            except HostError as error:
                raise gone.explained(error, pin, self.pins) from None
        described = json.loads((path / "engine.json").read_text())
        described["facts"] |= {"revision": pin.revision} if pin.revision else {}
        return Build(engine=engine, closure=self._closure_of(path), **described)

    def build_guest(self, kernel: str, roots: Path) -> GuestImage:
        """Fetch and build that series of Linux, its image and QEMU if need be."""
        self.require_store()
        root = roots / closure_name(kernel)
        if built := handed.built().get(root.name):
            path = self._keep(built, root)
        elif handed.graph():
            raise InputError("a virtual machine cannot be built here, where Nix cannot be called")
        else:
            path = self.runner.build(self.runner.installable(f'guests."{kernel}"'), root)
        return GuestImage(closure=self._closure_of(path), **json.loads((path / "guest.json").read_text()))

    def build_input(self, files: Input, root: Path) -> Path:
        # A flake takes no arguments, so the pin goes through the environment. Its hash keeps the build pure.
        variables = {"INNOBENCH_PIN": files.model_dump_json()}
        return self.runner.build(self.runner.installable("added"), root, "--impure", env=variables)

    def closures(self, roots: Path) -> dict[str, Closure]:
        self._keep(self.harness, roots / "innobench")  # it refers to the tools
        return {"innobench": self._closure_of(self.harness), "tools": self._closure_of(self.tools)}

    def _keep(self, path: Path, root: Path) -> Path:
        if not handed.graph():
            root.parent.mkdir(parents=True, exist_ok=True)
            store.call([store.program("nix-store"), "--realise", path, "--add-root", root.absolute()])
        return path


def require_linux() -> None:
    if sys.platform != "linux":
        raise HostError(
            f"measuring needs Linux, and this is {'macOS' if sys.platform == 'darwin' else sys.platform}",
            "Run campaigns on a Linux host or virtual machine, and copy their result directories here.",
            _READING,
        )


def is_installed() -> bool:
    """False after `pip install`, which gives the Python package alone."""
    return Path(os.environ.get("INNOBENCH_CATALOGUE", "")).is_file()


def load() -> Catalogue:
    require_linux()
    if not is_installed():
        raise InputError(
            "this command needs Nix, which provides the engines, tools and shipped suites",
            "In a clone of innobench, run it as `nix run . -- COMMAND`, or as `scripts/nix-mirror run . -- COMMAND`.",
            _READING,
        )
    return Catalogue(json.loads(Path(os.environ["INNOBENCH_CATALOGUE"]).read_text()))
