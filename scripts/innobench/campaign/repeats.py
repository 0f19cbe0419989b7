"""Adding repeats where a verdict is still open."""

from functools import partial
from pathlib import Path

from innobench.campaign.context import Context
from innobench.model.cell import CellKey, Point
from innobench.plan import order
from innobench.results.reader import open_campaign
from innobench.util.errors import InputError
from innobench.util.forking import call_in_child


def _open_points(results: Path) -> list[Point]:
    # Verdicts need numpy and scipy, which stay out of the process that measures.
    from innobench.analysis.compare.verdicts import compare

    comparison = compare(open_campaign(results))
    if not comparison.points:
        raise InputError("no point has comparable results", *(gap.sentence for gap in comparison.gaps[:6]))
    return list(comparison.open_points)


def further_cells(context: Context, planned: list[CellKey]) -> list[CellKey]:
    """One more repeat of every contender at each open point that is below the cap."""
    suite = context.plan.suite
    try:
        points = set(call_in_child(partial(_open_points, context.directory.root)))
    except InputError as error:
        context.progress.say(f"warning: no repeats are added, since {error}")
        return []
    latest = {(cell.point, cell.contender): cell for cell in sorted(planned, key=lambda cell: cell.repeat)}
    still_open = (cell for cell in latest.values() if cell.point in points and cell.repeat < suite.most_repeats)
    return order.in_order(map(order.next_repeat, still_open), suite.seed)
