"""The findings on query logs as a tidy frame."""

import pandas as pd

from innobench.analysis import frames
from innobench.jobs.upgrade.findings.findings import ClassResult, ContenderFindings, LogFindings, of_campaign
from innobench.results.reader import Campaign

COLUMNS = {
    **frames.typed("object", "workload query example contender engine"),
    **frames.typed("int64", "calls"),
    **frames.typed("object", "status error reason new_warnings"),
    **frames.typed("bool", "plan_changed"),
    **frames.typed("float64", "rows_examined avg_ms p50_ms p99_ms ratio ratio_low ratio_high"),
    **frames.typed("object", "verdict"),
    **frames.typed("float64", "added_seconds failed_share"),
    **frames.typed("object", "left_out query_id"),
}


def _row(log: LogFindings, own: ContenderFindings, result: ClassResult) -> frames.Row:
    outcome, timing, failed = result.outcome, result.timing, result.outcome.status == "error"
    row: frames.Row = {
        "workload": log.workload,
        "query": result.query,
        "example": str(outcome.shown.ours.text if outcome.is_finding and outcome.shown else outcome.of.example),
        "contender": own.contender.label,
        "engine": own.contender.engine.id,
        "calls": outcome.of.calls,
        "status": outcome.status,
        "error" if failed else "reason": result.reason,
        "new_warnings": "; ".join(f"{code}: {text}" for code, text in outcome.new_warnings.items()),
        "plan_changed": outcome.changed_plan is not None,
        "rows_examined": outcome.rows_examined,
        "added_seconds": result.added_seconds,
        "left_out": log.left_out.get(outcome.of.id, ""),
        "query_id": outcome.of.id,
    }
    if timing:
        row |= {
            "avg_ms": timing.avg_ms,
            "p50_ms": timing.p50_ms,
            "p99_ms": timing.p99_ms,
            "failed_share": timing.failed,
        }
    if timing and (judged := timing.judgement):
        row |= {"ratio": judged.ratio, "ratio_low": judged.low, "ratio_high": judged.high, "verdict": judged.verdict}
    return row


def queries(campaign: Campaign) -> pd.DataFrame:
    """One row for each class and contender. Classes are in the order of their time in the log."""
    rows = []
    for log in of_campaign(campaign):
        place = {one.id: place for place, one in enumerate(log.check.classes)}
        own_rows = [_row(log, own, one) for own in (log.baseline, *log.candidates) for one in own.classes]
        rows += sorted(own_rows, key=lambda row: place[str(row["query_id"])])
    return frames.from_rows(rows, COLUMNS)
