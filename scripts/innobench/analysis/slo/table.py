"""The rates within a latency target, as the closing table and `compare` print them."""

from collections.abc import Iterable, Iterator, Sequence

from innobench.analysis.compare.model import Comparison, TextTable, describe
from innobench.analysis.points import ContenderResults, order
from innobench.analysis.slo.model import SloRate, range_notes, title
from innobench.analysis.slo.rates import rates_of
from innobench.util.grouping import grouped
from innobench.util.text import listing
from innobench.util.units import format_size


def _tables(every_rate: Sequence[SloRate]) -> Iterator[TextTable]:
    """One for each target."""
    for target, rates in grouped(every_rate, lambda rate: rate.target).items():
        rows = [["workload, pool", "threads", "contender", "rate", "range", "no limit"]]
        rows += [_row(rate) for rate in sorted(rates, key=lambda rate: order(rate.point))]
        yield TextTable(f"{title(target)} (TPS)", rows, "<><>>>")


def with_rates(
    comparison: Comparison, sides: Iterable[ContenderResults], before: Iterable[ContenderResults] = ()
) -> Comparison:
    """Adds the rates of `sides`, and those of an earlier campaign. Campaigns with no target have none."""
    rates = [rate.changed(contender_label=f"{rate.contender_label} (before)") for rate in rates_of(before)]
    rates += rates_of(sides)
    return comparison.changed(slo=rates, goal_tables=list(_tables(rates)), goal_notes=_notes(rates))


def _row(rate: SloRate) -> list[str]:
    place = [f"{rate.point.workload}, {format_size(rate.point.buffer_pool_bytes)}", str(rate.point.threads)]
    unlimited = f"{rate.unlimited_tps:,.0f}" if rate.unlimited_tps else ""
    return [*place, rate.contender_label, rate.rate_text, rate.range_text, unlimited]


def _notes(every_rate: Sequence[SloRate]) -> list[str]:
    alike = grouped((rate for rate in every_rate if rate.note), lambda rate: (rate.point, rate.note))
    remarks = [
        f"{listing(rate.contender_label for rate in rates)} at {describe(point)}: {note}"
        for (point, note), rates in alike.items()
    ]
    return [*remarks, *range_notes(every_rate)]
