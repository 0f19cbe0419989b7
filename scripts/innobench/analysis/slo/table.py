"""The rates within a latency target, as the closing table and `compare` print them."""

from collections.abc import Iterable, Iterator, Sequence

from innobench.analysis.compare.model import Comparison, TextTable, describe
from innobench.analysis.points import ContenderResults, order
from innobench.analysis.slo import words
from innobench.analysis.slo.model import SloRate
from innobench.analysis.slo.rates import rates_of
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size


def _tables(every_rate: Sequence[SloRate]) -> Iterator[TextTable]:
    """One for each target."""
    for target, rates in grouped(every_rate, lambda one: one.target).items():
        rows = [["workload, pool", "threads", "contender", "rate", "range", "no limit"]]
        rows += [_row(one) for one in sorted(rates, key=lambda one: order(one.point))]
        yield TextTable(f"{words.title(target)} (TPS)", rows, "<><>>>")


def with_rates(
    comparison: Comparison, sides: Iterable[ContenderResults], before: Iterable[ContenderResults] = ()
) -> Comparison:
    """Adds the rates of `sides`, and those of an earlier campaign. Campaigns with no target have none."""
    rates = [rate.changed(contender_label=f"{rate.contender_label} (before)") for rate in rates_of(before)]
    rates += rates_of(sides)
    return comparison.changed(slo=rates, goal_tables=list(_tables(rates)), goal_notes=_notes(rates))


def _row(one: SloRate) -> list[str]:
    place = [f"{one.point.workload}, {format_size(one.point.buffer_pool_bytes)}", str(one.point.threads)]
    unlimited = f"{one.unlimited_tps:,.0f}" if one.unlimited_tps else ""
    return [*place, one.contender_label, words.rate_text(one), words.range_text(one), unlimited]


def _notes(every_rate: Sequence[SloRate]) -> list[str]:
    alike = grouped((one for one in every_rate if one.note), lambda one: (one.point, one.note))
    own = [
        f"{listing(one.contender_label for one in rates)} at {describe(point)}: {note}"
        for (point, note), rates in alike.items()
    ]
    return [*own, *words.range_notes(every_rate)]
