"""A drill's results beside the verdicts: a table of its figures, and what a reader must know about them."""

from collections.abc import Iterable, Iterator, Sequence

from innobench.analysis.compare.model import Comparison, TextTable
from innobench.analysis.compare.places import point_names
from innobench.analysis.drills import figures
from innobench.analysis.drills.model import DrillResult
from innobench.analysis.drills.outcomes import result_of, shown
from innobench.analysis.points import ContenderResults, order
from innobench.privacy.suites import shown_change
from innobench.results.reader import Campaign
from innobench.util.text import count, listing
from innobench.util.units import format_size

TITLES = {"recovery": "After a crash", "replica": "Replicas", "alter": "Schema changes"}
COLUMNS = {
    "recovery": {
        "tps": "TPS",
        "checkpoint_age_bytes": "checkpoint age",
        "recovery_s": "recovery s",
        "warm_s": "warm s",
        "lost_commits": "lost",
    },
    "replica": {
        "source_tps": "source TPS",
        "replica_apply_tps": "apply TPS",
        "replica_lag_p99_s": "p99 lag s",
    },
    "alter": {
        "alter_s": "time s",
        "longest_stall_s": "stall s",
        "p99_ms": "p99 ms",
        "alter_p99_ms": "during",
        "peak_disk_bytes": "disk",
    },
}
_METHODS = {
    "recovery": "Times count from the crash, which is a SIGKILL. That keeps the page cache, so it is no power cut: it "
    "shows no loss with commit_durability = write, and recovery may read from memory. "
    "Lost commits are those of InnoDB, and not of MyISAM or MEMORY tables.",
    "replica": "The replica applied a log that was written at full speed, while its source was idle. A lighter load "
    "can be harder to apply in parallel, so only the lag shows that it keeps up at a rate.",
    "alter": "A stall is the longest time in which transactions waited and none finished. Latency includes the time "
    "in the queue. Disk is the most that the server took beyond what it had before.",
}
_POWER_CUT = (
    "The crash is a power cut: the virtual machine is killed, and its page cache is lost. Times leave out its boot. "
    "What had reached the host's disk is kept, even if a real disk's own cache would have lost it. "
    "Lost commits are those of InnoDB, and not of MyISAM or MEMORY tables."
)


def method(campaign: Campaign) -> str:
    suite = campaign.manifest.suite
    return _POWER_CUT if suite.crash == "power" else _METHODS[suite.drill or ""]


def changes_of(campaign: Campaign) -> Iterator[str]:
    """A line for each schema change."""
    hidden = campaign.manifest.suite.has_user_data and not campaign.literals
    for spec in campaign.manifest.suite.workloads:
        if spec.alter:
            yield f"{shown_change(spec.label or spec.name, spec.alter, spec.open_transaction, hidden=hidden)}."


def cautions(sides: Sequence[ContenderResults]) -> Iterator[str]:
    cells = [(side, cell) for side in sides for result in side.points.values() for cell in result.valid]
    if growing := [side.contender.label for side, cell in cells if figures.age_was_growing(side.campaign, cell)]:
        yield (
            f"the checkpoint age was still growing at the crash on {listing(growing, 4)}, in {len(growing):,} of "
            f"{count(len(cells), 'run')}. After a longer load, recovery may take longer. Raise --duration."
        )
    replicas = (figures.replicated(side.campaign, cell) for side, cell in cells)
    if any(found and found.shares_cpus for found in replicas):
        yield (
            "the lag was measured on CPUs that the replica shares with its source or with sysbench, so it may be too "
            "high. `cpus` under [replica] gives it its own."
        )


def _table(drill: str, results: Sequence[DrillResult], *, emulated: bool) -> TextTable:
    """What all its rows share stands in its title."""
    columns, first = COLUMNS[drill], results[0].point
    names = point_names({result.point for result in results}, every_rate=False)
    ways = ["algorithm"] if drill == "alter" else []
    rows = [["change" if ways else "workload", "contender", *ways, *columns.values()]]
    for result in results:
        cells = [shown(metric, result.figures[metric]) if metric in result.figures else "" for metric in columns]
        rows.append([names[result.point], result.contender, *(result.algorithm for _ in ways), *cells])
    several = len(names) > 1
    shared = [] if several else [first.workload]
    shared += [f"pool {format_size(first.buffer_pool_bytes)}"] * (len({at.buffer_pool_bytes for at in names}) == 1)
    shared += [count(first.threads, "thread")] * (len({at.threads for at in names}) == 1)
    shared += [f"{first.rate:,}/s"] if first.rate and len({at.rate for at in names}) == 1 else []
    shared += ["emulated and no measurement"] if emulated else []
    title, align = (
        ": ".join(filter(None, [TITLES[drill], ", ".join(shared)])),
        "<" * (2 + len(ways)) + ">" * len(columns),
    )
    return TextTable(title, [row[not several :] for row in rows], align[not several :], keys=1 + several)


def _results(sides: Iterable[ContenderResults], remark: str = "") -> list[DrillResult]:
    found = (result_of(side.contender.label + remark, result) for side in sides for result in side.points.values())
    return list(filter(None, found))


def with_drills(
    comparison: Comparison, sides: Iterable[ContenderResults], before: Iterable[ContenderResults] = ()
) -> Comparison:
    """Adds what the drill of `sides` found, and the same drill of an earlier campaign."""
    ours = list(sides)
    if not ours or (drill := ours[0].campaign.manifest.suite.drill) not in COLUMNS:
        return comparison
    earlier = [side for side in before if side.campaign.manifest.suite.drill == drill]
    results = [result.changed(finding="") for result in _results(earlier, " (before)")] + _results(ours)
    results.sort(key=lambda result: order(result.point))
    emulated = any(side.contender.emulated for side in (*earlier, *ours))
    doubts = [] if emulated else list(cautions([*earlier, *ours]))
    return comparison.changed(
        drills=results,
        goal_tables=[_table(drill, results, emulated=emulated)] if results else [],
        goal_notes=[*changes_of(ours[0].campaign), method(ours[0].campaign)],
        notes=[*comparison.notes, *doubts],
        cautions=[*comparison.cautions, *doubts],
    )
