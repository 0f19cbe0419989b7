"""Pins, and the rule by which a request such as `mysql-8.4` chooses one."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from innobench.model.engine import Builds, Engine
from innobench.model.families import ANY_FAMILY, FAMILIES
from innobench.util.errors import InputError, nearest
from innobench.util.record import Record

_ORIGINS = ("conda-forge", "debian", "nixpkgs", "source", "vendor")


class Unavailable(InputError):
    """The request names a real release, but it cannot be had here."""


class Input(Record):
    """The files of a user's own build, as engines/default.nix takes them.

    `family` and `version` are set for source, and for the very tarball of a vendor's pin.
    """

    name: str
    hash: str
    kind: Literal["tarball", "directory", "source", "store"]
    path: str = ""
    family: str = ""
    version: str = ""


class Pin(Record):
    """`built` is set for an engine that was handed over, and so needs no building.

    `revision` is the commit that a user's own build was made from, and `url` where a vendor publishes the file.
    """

    engine: Engine
    reason: str | None = None
    tested: str = "no"
    sha256: str | None = None
    sha512: str | None = None
    url: str | None = None
    input: Input | None = None
    name: str | None = None
    built: Path | None = None
    revision: str | None = None

    @property
    def available(self) -> bool:
        return self.reason is None

    @property
    def from_source(self) -> bool:
        """Whether innobench's own recipe compiles it."""
        return self.input.kind == "source" if self.input else self.engine.origin == "source"


def normalise(request: str) -> str:
    """`MySQL 8.4`, `mysql_8.4` and `mysql8.4` are all `mysql-8.4`, and `percona-server` is `percona`."""
    name = re.sub(r"[\s_:@]+", "-", request.strip().lower())
    return re.sub(rf"^({ANY_FAMILY})(?:-server)?(?:-?v?(?=\d)|$)", r"\1-", name).rstrip("-")


def is_range(request: str) -> bool:
    return ".." in request


def with_origin(engine: Engine) -> str:
    """It names the same build on both package sets, also where the id is shorter."""
    return f"{engine.family}-{engine.version}-{engine.origin}"


def called(name: str, pins: Sequence[Pin]) -> list[Pin]:
    by_origin = [pin for pin in pins if pin.engine.origin != "added" and name == with_origin(pin.engine)]
    return [pin for pin in pins if name in (pin.engine.id, pin.name)] or by_origin


def checked_name(name: str) -> str:
    name = normalise(name)
    if name in _ORIGINS:
        raise InputError(
            f"{name} cannot name an engine, since the ids of innobench's own builds end in it",
            f"Choose another name, such as my-{name}.",
        )
    if is_range(name) or not re.fullmatch(rf"(?!({ANY_FAMILY})(-\d|$))[a-z][a-z0-9.-]{{0,39}}", name):
        raise InputError(
            f"{name or 'an empty name'} cannot name an engine",
            "Use up to 40 letters, digits, dots and dashes, with a letter first.",
            "It must not read as a release or a range.",
        )
    return name


def matches(name: str, engine: Engine) -> bool:
    full = f"{engine.family}-{engine.version}"
    return name == full or full.startswith((f"{name}.", f"{name}-"))


def _could_be_a_release(name: str) -> bool:
    parts = re.fullmatch(r"([a-z]+)-(\d+(?:\.\d+)?)(\.\d+(-[\d.]+)?)?", name)
    return bool(parts and parts[1] in FAMILIES and re.fullmatch(FAMILIES[parts[1]].series, parts[2]))


def _only_source(request: str, matching: list[Pin], pins: Sequence[Pin]) -> list[Pin]:
    if compiled := [pin for pin in matching if pin.from_source]:
        return compiled
    others = [pin.name or pin.engine.id for pin in pins if pin.from_source and pin.available]
    raise Unavailable(
        f'the catalogue has no source for {request}, and builds = "source" asks for it',
        f"It can compile {', '.join(others)}." if others else "",
        "Give a source tree or its archive to `innobench engines add`, or choose --builds any.",
    )


def choose(request: str, pins: Sequence[Pin], builds: Builds = "any") -> Pin:
    """The pin of that id or name, or else the first available one of that version. `pins` has the best first."""
    name = normalise(request)
    if is_range(name):
        raise InputError(f"{request.strip()} is a range, and only one engine can be used here", "Name one release.")
    named = called(name, pins)
    matching = named + [pin for pin in pins if matches(name, pin.engine)]
    if builds == "source" and matching:
        matching = _only_source(name, matching, pins)
    if builds == "native-aio":  # A user's own build may be patched, so it never takes the place of a release.
        matching.sort(key=lambda pin: not pin.engine.has_libaio or (pin.engine.origin == "added" and pin not in named))
    for pin in matching:
        if pin.available:
            return pin
    available = [pin for pin in pins if pin.available and (pin.from_source or builds != "source")]
    if matching:
        others = [pin.engine.id for pin in available if pin.engine.series == matching[0].engine.series]
        instead = (
            f"{others[0]} is available, and of the same series." if others else "`innobench engines` lists the others."
        )
        file = f"Its file is {matching[0].url}" if matching[0].url else ""
        raise Unavailable(f"{matching[0].engine.id} is unavailable here: {matching[0].reason}", file, instead)
    same_series = [pin.engine.id for pin in available if name.startswith(f"{pin.engine.series}.")]
    names = same_series or {pin.engine.series for pin in available} | {pin.name for pin in available if pin.name}
    kind = Unavailable if _could_be_a_release(name) else InputError
    raise kind(
        f"there is no engine {request.strip() or 'without a name'}",
        nearest(name, names),
        "`innobench engines` lists the catalogue, and `innobench engines add` pins a build of your own.",
    )
