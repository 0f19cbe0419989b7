"""What an engine is, to every stage from the catalogue to the report."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints

from innobench.model.families import ANY_FAMILY, FAMILIES, Family
from innobench.util.record import Record

Builds = Literal["any", "native-aio", "source"]


def release_of(version: str) -> tuple[int, int, int]:
    """The first three numbers of a version such as `8.0.45-36` or `10.11.16-MariaDB-log`."""
    major, minor, patch = [*map(int, re.findall(r"\d+", version.split("-")[0])), 0, 0, 0][:3]
    return major, minor, patch


class Engine(Record):
    """One pinned server build."""

    id: str
    family: Annotated[str, StringConstraints(pattern=f"^({ANY_FAMILY})$")]
    version: str
    origin: str

    @property
    def release(self) -> tuple[int, int, int]:
        return release_of(self.version)

    @property
    def series(self) -> str:
        return "{}-{}.{}".format(self.family, *self.release)

    @property
    def traits(self) -> Family:
        return FAMILIES[self.family]

    @property
    def has_libaio(self) -> bool:
        """What its origin implies. nixpkgs gives MariaDB io_uring alone, which no MySQL has."""
        return not self.origin.startswith(("conda", "nixpkgs"))


class Closure(Record):
    """A store path, and the NAR hash of it and of everything that it refers to."""

    path: str
    nar_hash: str
    requisites: dict[str, str] = {}

    @property
    def hashes(self) -> dict[str, str]:
        return {**self.requisites, self.path: self.nar_hash}


class Build(Record):
    """An engine that is in the store and ready to start."""

    engine: Engine
    closure: Closure
    server: Path
    basedir: Path
    plugin_dir: Path
    share_dir: Path
    facts: dict[str, str] = {}
