"""Why a metric has no verdict at a point."""

from collections.abc import Sequence

from innobench.analysis.metrics import METRICS
from innobench.analysis.points import PointResult
from innobench.model.latency_target import CLIPPED_MS
from innobench.util.text import count

_CLIPPED = f"sysbench's percentiles stop at {CLIPPED_MS:,.0f} ms and that figure is only a lower bound"


def unsound(results: Sequence[PointResult], metric: str) -> str:
    """Why these figures of one point must not be judged, if they must not."""
    reason = _CLIPPED if any(result.is_clipped(metric) for result in results) else METRICS[metric].objection(results)
    return reason and f"{METRICS[metric].name} gets no verdict, since {reason}"


def unmeasured(results: Sequence[PointResult], metric: str) -> str:
    """Why valid cells of one point lack the metric, if some do. A zero gives no ratio, so it is lacking too."""
    values = [value for result in results for value in result.values[metric].values()]
    figures = sum(map(bool, values))
    if not (lacking := sum(len(result.valid) for result in results) - figures):
        return ""
    where = f" in {count(lacking, 'run')}" if figures else ""
    reason = "a zero gives no ratio" if 0 in values else METRICS[metric].absent
    return f"no figure for {METRICS[metric].name}{where}, since {reason}"
