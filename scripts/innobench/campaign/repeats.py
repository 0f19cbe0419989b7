"""Adding repeats where a verdict is still open."""

import os
import subprocess
import sys

from pydantic import TypeAdapter

from innobench.campaign.context import Context
from innobench.errors import InnobenchError
from innobench.plan import order
from innobench.results.model import CellKey, Point


def _point(cell: CellKey) -> Point:
    return Point(**cell.model_dump(include=set(Point.model_fields)))


def further_cells(context: Context, planned: list[CellKey]) -> list[CellKey]:
    """One more repeat of every contender at each open point that is below the cap."""
    suite = context.plan.suite
    # The analysis needs pandas and scipy, which are kept out of the process that measures.
    asked = subprocess.run(
        [sys.executable, "-m", "innobench.analysis.open_points", context.directory.root],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        capture_output=True,
        text=True,
        check=False,
    )
    if asked.returncode:
        raise InnobenchError("the open verdicts could not be worked out", *asked.stderr.splitlines()[-1:])
    latest = {_point(cell): cell for cell in sorted(planned, key=lambda cell: cell.repeat)}
    return order.in_order(
        (
            order.cell_key(point, latest[point].tier, contender, latest[point].repeat + 1)
            for point in TypeAdapter(list[Point]).validate_json(asked.stdout)
            if latest[point].repeat < suite.most_repeats
            for contender in context.plan.contenders
        ),
        suite.seed,
    )
