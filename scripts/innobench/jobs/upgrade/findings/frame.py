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


def _row(log: LogFindings, findings: ContenderFindings, result: ClassResult) -> frames.Row:
    checked = result.checked
    row: frames.Row = {
        "workload": log.workload,
        "query": checked.query,
        "example": str(result.shown.ours.text if result.is_finding and result.shown else checked.example),
        "contender": findings.contender.label,
        "engine": findings.contender.engine.id,
        "calls": checked.calls,
        "status": result.status,
        "error" if result.status == "error" else "reason": result.reason,
        "new_warnings": "; ".join(f"{code}: {text}" for code, text in result.new_warnings.items()),
        "plan_changed": result.changed_plan is not None,
        "rows_examined": result.rows_examined,
        "added_seconds": result.added_seconds,
        "left_out": log.left_out.get(checked.id, ""),
        "query_id": checked.id,
    }
    if result.timing:
        row |= {name: getattr(result.timing, name) for name in ("avg_ms", "p50_ms", "p99_ms", "failed_share")}
    if judged := result.judgement:
        row |= {"ratio": judged.ratio, "ratio_low": judged.low, "ratio_high": judged.high, "verdict": judged.verdict}
    return row


def queries(campaign: Campaign) -> pd.DataFrame:
    """One row for each class and contender. Classes are in the order of their time in the log."""
    rows = []
    for log in of_campaign(campaign):
        places = {checked.id: place for place, checked in enumerate(log.check.classes)}
        unsorted = [_row(log, findings, result) for findings in log.contenders for result in findings.classes]
        rows += sorted(unsorted, key=lambda row: places[str(row["query_id"])])
    return frames.from_rows(rows, COLUMNS)
