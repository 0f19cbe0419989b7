"""What a reproduction would build and run, and which of it is not this innobench's own."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from innobench.analysis import differences
from innobench.catalogue import Catalogue
from innobench.jobs.reproduce.original import Original
from innobench.suite.problems import explain
from innobench.suite.schema import Suite
from innobench.util.errors import InputError
from innobench.util.text import first_names


@dataclass(frozen=True)
class Recipe:
    """`cache` is the archive's binary cache if the programs are to come from it, and None if they are to be built."""

    original: Original
    installed: Catalogue | None
    cache: Path | None

    @cached_property
    def _changes(self) -> list[str] | None:
        if not self.installed:
            return None
        return [change.subject for change in differences.files(self.installed.source, self.original.root / "source")]

    @property
    def has_our_source(self) -> bool:
        return self._changes == []

    def steps(self) -> list[str]:
        environment = self.original.environment
        origin = f"import from {self.cache}" if self.cache else f"build on the {environment.package_set} package set"
        return [
            f"To {origin} (revision {environment.revision or 'unknown'}):",
            *(f"  {name:20} {closure.path}" for name, closure in self.original.closures.items()),
        ]

    def foreign(self) -> list[str]:
        """What would run although it is not part of this innobench."""
        root, found = self.original.root, []
        if self.cache:
            found.append(f"the unsigned programs in {self.cache}, which will stay in this host's Nix store")
        if self._changes is None:
            found.append(f"the code in {root / 'source'}, since this innobench has no catalogue to compare it with")
        elif self._changes:
            found.append(f"the code in {root / 'source'}, which differs in {first_names(self._changes, 5)}")
        else:
            self._confine_suite()
        if inputs := sorted(str(path.relative_to(root / "inputs")) for path in (root / "inputs").rglob("*")):
            found.append(f"the scripts, SQL or options in {root / 'inputs'}: {first_names(inputs, 5)}")
        return found

    def _confine_suite(self) -> None:
        """The user is asked about the files in inputs/, so the suite must name no others."""

        def confined(path: Path) -> Path:
            if path.parts[:1] != ("inputs",) or ".." in path.parts:
                raise InputError(f"the campaign's suite names {str(path)!r}, outside its inputs/", "It was edited.")
            return path

        try:
            Suite.model_validate(self.original.campaign.manifest.suite.document()).relocated(confined)
        except ValidationError as error:
            raise explain(error, f"the suite in {self.original.root / 'manifest.json'}") from None
