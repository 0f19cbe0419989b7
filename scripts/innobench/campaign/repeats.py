"""Adding repeats where a verdict is still open."""

from innobench.analysis.compare.model import Comparison
from innobench.campaign.context import Context
from innobench.model.cell import CellKey
from innobench.plan import order
from innobench.util.child import Child
from innobench.util.errors import Exit, HostError


def further_cells(context: Context, planned: list[CellKey]) -> list[CellKey]:
    """One more repeat of every contender at each open point that is below the cap."""
    suite = context.plan.suite
    # Verdicts need numpy and scipy, which stay out of the process that measures.
    done = Child(context.catalogue.harness).run("compare", context.directory.root.absolute(), "--json", quiet=True)
    if done.returncode == Exit.BAD_INPUT:  # such as when no point has a valid cell of two contenders
        context.progress.say(f"warning: no repeats are added, since `compare` says:\n{done.stderr.rstrip()}")
        return []
    if done.returncode:
        raise HostError(f"`compare` ended with code {done.returncode}, so no repeats were added", done.stderr[-300:])
    latest = {cell.point: cell for cell in sorted(planned, key=lambda cell: cell.repeat)}
    return order.in_order(
        (
            order.cell_key(point, last.tier, contender, last.repeat + 1, interleaved=last.interleaved)
            for point in Comparison.model_validate_json(done.stdout).open_points
            if (last := latest[point]).repeat < suite.most_repeats
            for contender in context.plan.contenders
        ),
        suite.seed,
    )
