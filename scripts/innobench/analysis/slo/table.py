"""The rates within a latency target, as the closing table and `compare` print them."""

from collections.abc import Iterator

from innobench.analysis.compare.model import Comparison, describe
from innobench.analysis.points import order
from innobench.analysis.slo import words
from innobench.analysis.slo.model import SloRate
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size

ALIGN = "<><>>>"


def tables(comparison: Comparison) -> Iterator[tuple[str, list[list[str]]]]:
    """A title and rows for each target. The first row is the header."""
    for target, rates in grouped(comparison.slo, lambda one: one.target).items():
        rows = [["workload, pool", "threads", "contender", "rate", "range", "no limit"]]
        rows += [_row(one) for one in sorted(rates, key=lambda one: order(one.point))]
        yield f"{words.title(target)} (TPS)", rows


def _row(one: SloRate) -> list[str]:
    place = [f"{one.point.workload}, {format_size(one.point.buffer_pool_bytes)}", str(one.point.threads)]
    unlimited = f"{one.unlimited_tps:,.0f}" if one.unlimited_tps else ""
    return [*place, one.contender_label, words.rate_text(one), words.range_text(one), unlimited]


def notes(comparison: Comparison) -> list[str]:
    alike = grouped((one for one in comparison.slo if one.note), lambda one: (one.point, one.note))
    own = [
        f"{listing(one.contender_label for one in rates)} at {describe(point)}: {note}"
        for (point, note), rates in alike.items()
    ]
    return [*own, *words.range_notes(comparison.slo)]
