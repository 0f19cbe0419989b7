"""The kinds of measurement. Each module here has one, named KIND, and is found by lying here."""

import importlib
import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from innobench.campaign.kind import Kind
from innobench.model.cell import CellKey
from innobench.plan.plan import Plan
from innobench.util.grouping import grouped

# `alone` takes every cell that no other kind does, so it comes last.
_NAMES = sorted((module.name for module in pkgutil.iter_modules(__path__)), key=lambda name: name == "alone")
KINDS: list[Kind] = [importlib.import_module(f"{__name__}.{name}").KIND for name in _NAMES]


@dataclass(frozen=True)
class Batch:
    """The cells of the servers that are alive together."""

    kind: Kind
    cells: list[CellKey]

    @property
    def starts(self) -> list[list[CellKey]]:
        """The cells of each contender."""
        return list(grouped(self.cells, lambda cell: cell.contender).values())


def kind_of(plan: Plan, cell: CellKey) -> Kind:
    return next(kind for kind in KINDS if kind.takes(plan, cell))


def _batches(plan: Plan, cells: Iterable[tuple[Kind, CellKey]]) -> list[Batch]:
    batches: dict[object, Batch] = {}
    for kind, cell in cells:
        servers = kind, kind.start_of(plan, cell), kind.together or cell.contender
        batches.setdefault(servers, Batch(kind, [])).cells.append(cell)
    return list(batches.values())


def planned(plan: Plan, cells: Iterable[CellKey]) -> list[Batch]:
    """These cells, in the order in which they run."""
    return _batches(plan, ((kind_of(plan, cell), cell) for cell in cells))


def extra(plan: Plan, cells: list[CellKey], results: Path | None = None) -> list[Batch]:
    """What runs after these cells, without what the result directory has already."""
    wanted = ((kind, cell) for kind in KINDS for cell in kind.extra_cells(plan, cells))
    return _batches(
        plan,
        ((kind, cell) for kind, cell in wanted if not (results and (results / f"{kind.extra}s" / cell.id).exists())),
    )


def in_use(plan: Plan) -> list[Kind]:
    used = {batch.kind for batch in (*planned(plan, plan.cells), *extra(plan, plan.cells))}
    return [kind for kind in KINDS if kind in used]
