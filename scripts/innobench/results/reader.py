"""Opening a result directory, which may be unfinished, damaged or a stranger's."""

import fnmatch
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from innobench.model.cell import Cell, CellKey, Start
from innobench.model.contender import Contender
from innobench.model.manifest import FORMAT, Manifest
from innobench.results import checksums
from innobench.results.drills import FIGURE_FILES
from innobench.results.layout import STAGING
from innobench.results.packed import folder_of
from innobench.results.sysbench import parse
from innobench.results.trials import TRIAL_FILES
from innobench.results.validity import status_of
from innobench.util.errors import InputError
from innobench.util.paths import is_file
from innobench.util.text import count, decode

_Part = TypeVar("_Part", Cell, Start)


def parse_table(text: str) -> dict[str, str]:
    """Variables or status by lower-case name, from lines of name, tab, value."""
    rows = (line.partition("\t") for line in text.splitlines())
    return {name.lower(): value for name, tab, value in rows if tab and name != "Variable_name"}


def _first_problem(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
    return str(error)


@dataclass(eq=False)
class Campaign:
    """A result directory. `problems` names each cell or start that could not be read; the rest is still there.

    `damaged` has the cause for each cell that the caller has found not to match its checksums. Those count as failed.
    `given` is what the user named: `root`, or the archive file that was unpacked there. With `literals`, the user has
    asked to see the values of the dump and the log.
    """

    root: Path
    given: Path
    manifest: Manifest
    problems: list[str] = field(default_factory=list)
    damaged: Mapping[str, str] = field(default_factory=dict)
    literals: bool = False

    @cached_property
    def contenders(self) -> dict[str, Contender]:
        return {contender.id: contender for contender in self.manifest.contenders}

    @cached_property
    def cells(self) -> list[Cell]:
        """Finished cells, failed ones included, in the planned order."""
        order = {key.id: place for place, key in enumerate(self.manifest.planned)}
        cells = (
            cell.changed(status="failed", cause=cause) if (cause := self.damaged.get(cell.id)) else cell
            for cell in map(self._shown, self._read_all("cells", "cell.json", Cell))
        )
        return sorted(cells, key=lambda cell: order.get(cell.id, len(order)))

    def _shown(self, cell: Cell) -> Cell:
        if not self.contenders[cell.contender].can.configure:  # Then the login is the user's, and not innobench's.
            cell = cell.without_login()
        return cell.masked() if self.manifest.suite.has_user_data and not self.literals else cell

    @cached_property
    def starts(self) -> dict[str, Start]:
        return {start.id: start for start in self._read_all("starts", "start.json", Start)}

    def kernel_of(self, key: CellKey) -> str:
        """The release of Linux under its server, as its guest or its host gave it. Empty if that is not known."""
        if not isinstance(key, Cell):
            return ""
        if vm := self.contenders[key.contender].vm:
            start = self.starts.get(key.start or "")
            return (start.vm if start and start.vm else vm).release
        return (host.facts.kernel if (host := self.manifest.hosts.get(key.host)) else "") or ""

    @property
    def missing(self) -> list[CellKey]:
        """Planned cells that have not been run."""
        finished = {cell.id for cell in self.cells}
        return [key for key in self.manifest.planned if key.id not in finished]

    @cached_property
    def keys(self) -> list[CellKey]:
        """Every cell, finished or only planned, in the planned order."""
        planned = {key.id: key for key in self.manifest.planned if key.contender in self.contenders}
        return list((planned | {cell.id: cell for cell in self.cells}).values())

    @property
    def date(self) -> str | None:
        """When it began, in UTC. An import has no date."""
        with suppress(ValueError, OverflowError):
            began = datetime.fromisoformat(self.manifest.created)
            return began.replace(tzinfo=began.tzinfo or UTC).astimezone(UTC).isoformat()
        return None

    @cached_property
    def failed(self) -> dict[str, str]:
        """The cause of each failed cell, by its id."""
        found = ((cell.id, status_of(cell, parse(self.text(cell, "sysbench.txt") or ""))) for cell in self.cells)
        return {name: cause for name, (status, cause) in found if status == "failed"}

    @cached_property
    def alteration(self) -> str:
        """A warning if the files that figures come from have changed. `verify` checks all the others too."""
        changed = [cell.id for cell in self.cells if cell.status != "failed" and not self._matches_its_list(cell)]
        if not changed:
            return ""
        cells = f"{count(len(changed), 'cell')}, such as {changed[0]}"
        return f"Files were changed after they were measured, in {cells}. Check them with `innobench verify`."

    @property
    def digest(self) -> str | None:
        """What `verify` prints for a sealed campaign."""
        sums = self.root / checksums.SUMS
        return checksums.digest(sums) if self._holds(sums) and not (self.root / STAGING).exists() else None

    @property
    def warnings(self) -> list[str]:
        return list(filter(None, [self.alteration, *self.problems]))

    def _matches_its_list(self, cell: Cell) -> bool:
        folder = self.path(cell, "")
        if not self._holds(folder / checksums.SUMS):
            return False
        listed = checksums.read(folder)
        names = {*listed, *(path.name for path in folder.iterdir())}
        further = [*fnmatch.filter(names, TRIAL_FILES), *names.intersection(FIGURE_FILES)]
        present = [name for name in ("cell.json", "sysbench.txt", *further) if self._holds(folder / name)]
        return {*further} <= {*present} and all(checksums.digest(folder / name) == listed.get(name) for name in present)

    def path(self, owner: CellKey | Start, name: str) -> Path:
        return self.root / ("starts" if isinstance(owner, Start) else "cells") / owner.id / name

    def text(self, owner: CellKey | Start, name: str) -> str | None:
        """A raw file of a cell or a start, or None if it has no such file."""
        return self.read(self.path(owner, name))

    def table(self, start: Start, name: str) -> dict[str, str]:
        return parse_table(self.text(start, name) or "")

    def read(self, path: Path) -> str | None:
        """Links that leave the campaign count as absent, so that a stranger's files cannot show the reader's own."""
        return decode(path.read_bytes(), "replace") if self._holds(path) else None

    def _holds(self, path: Path) -> bool:
        return is_file(path) and os.path.realpath(path).startswith(self._real_root)

    @cached_property
    def _real_root(self) -> str:
        """As text, which is several times quicker to compare than a path."""
        return os.path.realpath(self.root).removesuffix(os.sep) + os.sep

    def _read_all(self, part: str, name: str, model: type[_Part]) -> list[_Part]:
        found = []
        for folder in sorted((self.root / part).glob("*/")):
            try:
                if (text := self.read(folder / name)) is None:
                    raise ValueError("it is missing")
                record = model.model_validate_json(text)
                if record.id != folder.name or record.contender not in self.contenders:
                    raise ValueError("it does not belong in this folder or campaign")
                found.append(record)
            except ValueError as error:
                self.problems.append(f"{part}/{folder.name}/{name} cannot be read: {_first_problem(error)}")
        return found


def open_campaign(given: Path, *, damaged: Mapping[str, str] | None = None, literals: bool = False) -> Campaign:
    """A result directory, or an archive file of one."""
    root = folder_of(given)
    path = root / "manifest.json"
    if not is_file(path):
        raise InputError(
            f"{given} is not a result directory: it has no manifest.json",
            "Give the directory that `run` filled. For other sysbench logs, use `innobench import` first.",
        )
    try:
        document = json.loads(decode(path.read_bytes()))
        stored = document.get("format") if isinstance(document, dict) else None
        if isinstance(stored, int) and stored > FORMAT:
            raise InputError(
                f"{given} has result format {stored}, and this innobench reads up to {FORMAT}",
                "Use a newer innobench, such as the one in the campaign's source/ folder.",
            )
        return Campaign(root, given, Manifest.model_validate(document), damaged=damaged or {}, literals=literals)
    except (ValueError, RecursionError) as error:
        detail = _first_problem(error) if isinstance(error, ValueError) else "it is nested too deeply"
        raise InputError(
            f"{given / path.name} is damaged: {detail}", "Restore it from a copy of the campaign."
        ) from None
