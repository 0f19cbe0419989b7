"""What one contender's drill at one point came to, in words."""

import math
from collections.abc import Iterator

from innobench.analysis.drills import figures
from innobench.analysis.drills.model import DrillResult
from innobench.analysis.metrics import METRICS
from innobench.analysis.points import PointResult, unsound
from innobench.model.vm import NO_MEASUREMENT
from innobench.results.drills import Altered
from innobench.sqltext import schema_change
from innobench.util.text import count, listing, printable
from innobench.util.units import format_size

_DONE_BY = {"instant": "is instant", "in place": "is done in place", "rebuild": "rebuilds the table"}
_DONE_BY |= {"copy": "copies the table"}


def shown(metric: str, value: float) -> str:
    """Without its unit, but for a size."""
    if METRICS[metric].unit == "bytes":
        return format_size(value)
    if value >= 99.95 or not value or metric == "lost_commits":
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 9.995 else f"{value:.2f}" if value >= 0.0995 else f"{value:.3f}"


def _in_runs(some: int, every: int) -> str:
    return "" if every == 1 else " in every run" if some == every else f" in {some} of {every} runs"


def _of_recovery(result: PointResult, said: dict[str, str]) -> dict[str, str]:
    runs = [(cell, found) for cell in result.valid if (found := figures.crash(result.campaign, cell))]
    crashes = [found for _, found in runs]
    if slow := [found for cell, found in runs if figures.warm_seconds(result.campaign, cell) is None]:
        waited = min(found.ended_at - found.killed_at for found in slow)
        warm = f"is not back at 90% of its throughput after {waited:.0f} s{_in_runs(len(slow), len(runs))}"
    else:
        warm = f"is back at 90% of its throughput after {said['warm_s']} s"
    lost, acknowledged = sum(found.lost for found in crashes), sum(found.acknowledged for found in crashes)
    crashed = f"{len(crashes):,} crash{'' if len(crashes) == 1 else 'es'}"
    crashed = count(len(crashes), "power cut") if all(found.power_cut for found in crashes) else crashed
    loss = f"lost {f'{lost:,}' if lost else 'none'} of {count(acknowledged, 'acknowledged commit')} in {crashed}"
    broken = any(found.lost and found.promised for found in crashes)
    allowed = ""
    if setting := next((f"commit_durability = {found.durability}" for found in crashes if not found.promised), ""):
        allowed = f", as {setting} allows" if lost else f", but {setting} allows a loss"
    held = "The workload's invariants held." if all(found.invariants for found in crashes) else ""
    back = f"commits again {said['recovery_s']} s after the crash, and {warm}"
    return {
        "outcome": f"{'comes back' if result.emulated else back}. It {loss}{allowed}. "
        + (held or "The workload has no invariants to check."),
        "finding": f"{loss}, although its settings promise that none is lost" if broken else "",
    }


def _of_replica(result: PointResult, said: dict[str, str]) -> dict[str, str]:
    source, applied = (result.means[metric].value for metric in ("source_tps", "replica_apply_tps"))
    speeds = f"it applies {said['replica_apply_tps']} TPS, and its source writes {said['source_tps']}"
    if applied < source:
        most = f"at most {said['replica_keeps_up_tps']} TPS, which is {min(applied / source, 0.99):.0%} of what its "
        most += f"source can write ({said['source_tps']} TPS)"
    else:
        most = f"{said['replica_keeps_up_tps']} TPS or more: {speeds}"
    load = f"At {result.point.rate:,}/s" if result.point.rate else "Under full load"
    lag = f"p99 lag is {said['replica_lag_p99_s']} s" if "replica_lag_p99_s" in said else "no heartbeat was timed"
    if behind := sum(figures.lag_grew(result.campaign, cell) for cell in result.valid):
        speed = f"applies a prepared log at {said['replica_apply_tps']} TPS (its source writes {said['source_tps']})"
        outcome = f"its replica {speed}, but does not keep up. {load} it fell further and further behind"
        outcome += f"{_in_runs(behind, len(result.valid))}, and {lag}."
    else:
        outcome = f"its replica keeps up with {most}. {load}, {lag}."
    tables = min(found.tables for cell in result.valid if (found := figures.replicated(result.campaign, cell)))
    return {"outcome": f"{outcome} Both hold the same rows in {count(tables, 'table')}."}


def _caveats(result: PointResult, changes: list[Altered]) -> Iterator[str]:
    spec = result.campaign.manifest.suite.workload(result.point.workload)
    if warning := next((change.error for change in changes if change.was_made and change.error), ""):
        yield f"The server warns: {warning.removeprefix('error ').removesuffix('.')}."
    if spec and schema_change.may_drop_rows(spec.alter or ""):
        yield "With IGNORE, the change drops the rows that do not fit it."
    if empty := [table for change in changes for table in change.empty]:
        yield f"There are no rows in {listing(empty)}, so these figures say little."
    elif unwritten := [table for change in changes for table in change.unwritten]:
        yield f"The load does not write to {listing(unwritten)}, so real writes may wait much longer."


def _of_change(result: PointResult, said: dict[str, str]) -> dict[str, str]:
    changes = [found for cell in result.valid if (found := figures.altered(result.campaign, cell))]
    made, caveats = [change for change in changes if change.was_made], list(_caveats(result, changes))
    done = listing((_DONE_BY[change.algorithm] for change in made), last="or")
    opening = f"the change {done}, and takes {said['alter_s']} s." if made else ""
    if reason := figures.not_made(result):
        missed = f"{reason}{_in_runs(len(changes) - len(made), len(changes)) if made else ''}."
        opening = f"{opening} It {missed}" if made else f"it {missed}"
    latency = "".join(
        f" {word} {said[key]}" for word, key in (("from", "p99_ms"), ("to", "alter_p99_ms")) if key in said
    )
    costs = f"Writes stall for {said['longest_stall_s']} s, p99 latency goes{latency} ms, and it needs "
    costs += f"{said['peak_disk_bytes']} more disk."
    if retries := sum(change.retries for change in changes) / len(changes):
        costs += f" The load retries {count(math.ceil(retries), 'transaction')}."
    return {
        "outcome": printable(" ".join([opening, costs, *caveats])),
        "caveat": printable(" ".join([f"It {reason}."] * bool(reason) + caveats)),
        "algorithm": " or ".join(dict.fromkeys(change.algorithm for change in changes)),
    }


def result_of(label: str, result: PointResult) -> DrillResult | None:
    """None unless a valid run has a drill's files."""
    drill, campaign = result.campaign.manifest.suite.drill, result.campaign
    if drill == "recovery" and "recovery_s" in result.means:
        words = _of_recovery
    elif drill == "replica" and "replica_keeps_up_tps" in result.means:
        words = _of_replica
    elif drill == "alter" and any(figures.altered(campaign, cell) for cell in result.valid):
        words = _of_change
    else:
        return None
    means = {metric: mean.value for metric, mean in result.means.items()}
    said = {
        metric: ("≥" if result.is_clipped(metric) else "") + shown(metric, value) for metric, value in means.items()
    }
    kept = {
        metric: value
        for metric, value in means.items()
        if (METRICS[metric].drill or metric in ("tps", "p99_ms")) and (result.emulated or not unsound([result], metric))
    }
    kept |= {"lost_commits": sum(result.values["lost_commits"].values())} if "lost_commits" in kept else {}
    told = words(result, said)
    if result.emulated and drill != "recovery":
        told["outcome"] += f" It {NO_MEASUREMENT.removeprefix('it ')}."
    return DrillResult(contender=label, point=result.point, figures=kept, **told)
