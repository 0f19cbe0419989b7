"""Taking the first isolation that works, and refusing one that the user chose but that cannot work."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from innobench.catalogue import Catalogue, commands
from innobench.model.host import Finding
from innobench.model.vm import VM
from innobench.server.isolation import BACKENDS
from innobench.server.isolation.backend import Obstacle
from innobench.server.isolation.probe import probe
from innobench.util.errors import HostError, InputError

_CHECK = "isolation"


def _again_as_root(catalogue: Catalogue, wrapper: list[str]) -> str:
    return commands.again([*wrapper, *commands.this_program(catalogue)], as_root=True)


def refuse_vm(wanted: Collection[str]) -> None:
    if VM in (name.strip().lower() for name in wanted):
        raise InputError(
            "this command works on its servers' own files and processes, so they cannot be in a virtual machine",
            "Choose another --isolation. `run`, `bisect` and `tune` take vm.",
        )


@dataclass(frozen=True)
class Isolations:
    """The isolations of the server's host.

    If that is this host, `again` gives the command line that runs this command again as root, inside a wrapper.
    """

    obstacle: Callable[[str], Obstacle | None]
    again: Callable[[list[str]], str] | None = None

    @classmethod
    def here(cls, catalogue: Catalogue, data_dir: Path) -> "Isolations":
        return cls(cache(partial(probe, catalogue, data_dir)), partial(_again_as_root, catalogue))

    def settle(self, wanted: Collection[str], say: Callable[[str], None] | None = None) -> str:
        """Refuse unless all of them work. An empty name leaves the choice to the host, and that choice is returned."""
        refuse_vm(wanted)
        if failing := self._obstacles([name for name in BACKENDS if name in wanted]):
            other = self._first_working()
            raise HostError(
                f"isolation {' and '.join(failing)} cannot work on this host",
                *self._lines(failing),
                f"Or use --isolation {other}, which works here." if other else "",
            )
        if "" not in wanted:
            return ""
        if not (name := self._first_working()):
            raise HostError("no isolation works on this host", *self._lines(BACKENDS))
        if say:
            say(f"isolation: {self.sentence(name)}")
        return name

    def sentence(self, name: str) -> str:
        """Why the host's choice is this one."""
        preferred = list(BACKENDS)[: list(BACKENDS).index(name)]
        reasons = self._reasons(preferred)
        return f"{name}, since {', and '.join(reasons)}" if reasons else f"{name}, the first choice"

    def finding(self, name: str = "") -> Finding:
        """For `doctor` and the manifest: the host's choice, or else the one named."""
        chosen = name or self._first_working()
        if chosen and not self.obstacle(chosen) and (name or chosen != "none"):
            return Finding(check=_CHECK, level="ok", state=f"{name} works" if name else self.sentence(chosen))
        obstacles = self._obstacles([name] if name else BACKENDS)
        state = "; ".join(self._reasons(obstacles))
        if chosen and not name:
            state = f"{self.sentence(chosen)}; servers can see the host's files"
        fixes = [command for obstacle in obstacles.values() if (command := obstacle.command)]
        fixes += [self._command(obstacle) for obstacle in obstacles.values() if name]
        return Finding(check=_CHECK, level="warn", state=state, advice=next(iter(fixes), ""))

    def _first_working(self) -> str:
        return next((name for name in BACKENDS if not self.obstacle(name)), "")

    def _obstacles(self, names: Collection[str]) -> dict[str, Obstacle]:
        return {name: obstacle for name in names if (obstacle := self.obstacle(name))}

    def _reasons(self, names: Collection[str]) -> list[str]:
        return [f"{name} {obstacle.cause}" for name, obstacle in self._obstacles(names).items()]

    def _command(self, obstacle: Obstacle) -> str:
        return self.again(obstacle.wrapper) if obstacle.wrapper is not None and self.again else obstacle.command

    def _lines(self, names: Collection[str]) -> list[str]:
        lines = []
        for name, obstacle in self._obstacles(names).items():
            lines += [f"{name} {obstacle.cause}. {obstacle.advice}".strip()]
            lines += [f"It said: {obstacle.output}"] if obstacle.output else []
            if command := self._command(obstacle):
                lines += ["To fix that, run:" if self.again else "To fix that, run this on the server's host:"]
                lines += [f"  {command}"]
        return lines
