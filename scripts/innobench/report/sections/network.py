"""What a network between client and server costs."""

from collections.abc import Mapping, Sequence
from itertools import product

from innobench.report import drawing, pairs, words
from innobench.report.caveats import caveats
from innobench.report.document import Block, Chart, Charts, Dot, Group, Heading, Line, Section, Table, Text, row_of
from innobench.report.findings import in_scope
from innobench.report.pairs import Match
from innobench.report.scope import by_tier, covering
from innobench.report.study import Study
from innobench.util.text import listing
from innobench.util.units import format_size

PLACE = 70

_METHOD = (
    "A remote client also leaves the server's CPUs to the server, so a network run can be the faster one. "
    "The added time is the difference in mean latency at the fewest threads that both runs have."
)


def build(study: Study) -> Section:
    blocks: list[Block] = []
    claims = []
    for remote, local in product(study.experiments, repeat=2):
        same_load = (local.writes, local.workload) == (remote.writes, remote.workload)
        if not (same_load and remote.network and not local.network):
            continue
        if not (tiers := pairs.matches(remote, local)):
            blocks.append(pairs.unmatched(remote, local))
            continue
        trips = listing(words.number(link.round_trip_ms) for link in remote.source.manifest.links)
        trip = f" A round trip took {trips} ms." if trips else ""
        everything = pairs.peaks_of(*tiers.values())
        weaknesses = "; ".join(caveats(everything))
        parts: list[Block] = [
            Heading(f"{remote.title} against {local.title}"),
            Text(_METHOD + trip + (f" Bear in mind: {weaknesses}." if weaknesses else ""), "note"),
            Charts([_chart(pool, tier) for pool, tier in tiers.items()], everything),
            _table(tiers),
        ]
        blocks.append(Group(parts, covering(everything)))
        for pools, scope in by_tier(tiers):
            tier, trip = tiers[pools[-1]], f" (a round trip took {trips} ms)" if trips else ""
            place = f"For {remote.workload} with the {words.pool(pools[-1])}"
            step = f"{place}, {pairs.change(local, remote, 'a network between client and server')}{trip}"
            ratios = {match.contender: match.ratio for match in tier}
            claims += in_scope(
                drawing.multiplied("Across scenarios", "Network", step, ratios, pairs.peaks_of(tier)), scope
            )
    return Section("network", "Network overhead", blocks, claims)


def _chart(pool: int, matches: Sequence[Match]) -> Chart:
    levels = [str(threads) for threads in sorted({ours.threads for match in matches for ours, _ in match.steps})]
    lines = []
    for match in matches:
        dots = []
        for remote, local in match.steps:
            share = remote.over(local) if remote.valid and local.valid else None
            y, low, high = (share.ratio, share.low, share.high) if share else (None, None, None)
            dots.append(Dot(str(remote.threads), y, low, high, remote))
        lines.append(Line(match.contender.label, match.contender, dots))
    return Chart(words.pool(pool), "Threads", "Network TPS ÷ local TPS", lines, levels, pool)


def _table(tiers: Mapping[int, Sequence[Match]]) -> Table:
    rows = []
    for match in (match for tier in tiers.values() for match in tier):
        remote, local = (point.value("avg_ms") for point in match.steps[0])
        added = words.number(remote - local if remote and local else None)
        peaks = [drawing.shown(match.base_peak), drawing.shown(match.peak), drawing.shown_ratio(match.ratio)]
        rows.append(row_of(match.contender, format_size(match.pool), *peaks, added, pool=match.pool))
    columns = ["Contender", "Pool", "Local peak TPS", "Network peak TPS", "Network ÷ local", "Added ms per transaction"]
    return Table("", columns, rows, range(1, len(columns)))
