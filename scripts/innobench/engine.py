"""What an engine is, to every stage from the catalogue to the report."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

Family = Literal["mariadb", "mysql", "percona"]
FAMILY_NAMES: dict[str, str] = {"mariadb": "MariaDB", "mysql": "MySQL", "percona": "Percona Server"}


class Record(BaseModel):
    """An immutable value that can be stored as JSON or sent to another host."""

    model_config = ConfigDict(frozen=True)


def release_of(version: str) -> tuple[int, int, int]:
    """The first three numbers of a version such as `8.0.45-36` or `10.11.16-MariaDB-log`."""
    major, minor, patch = [*map(int, re.findall(r"\d+", version.split("-")[0])), 0, 0, 0][:3]
    return major, minor, patch


class Engine(Record):
    """One pinned server build."""

    id: str
    family: Family
    version: str
    origin: str

    @property
    def release(self) -> tuple[int, int, int]:
        return release_of(self.version)


class Closure(Record):
    """A store path, and the NAR hash of it and of everything that it refers to."""

    path: str
    nar_hash: str
    requisites: dict[str, str] = {}


class Build(Record):
    """An engine that is in the store and ready to start."""

    engine: Engine
    closure: Closure
    server: Path
    basedir: Path
    plugin_dir: Path
    share_dir: Path
    facts: dict[str, str] = {}
