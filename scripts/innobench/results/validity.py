"""The one definition of a valid cell: it was stored as `ok`, its log is whole, and it finished a transaction."""

from typing import NamedTuple

from innobench.model.cell import Cell, CellKey
from innobench.results.sysbench import Run, parse


class CellStatus(NamedTuple):
    status: str
    cause: str = ""


def status_of(key: CellKey, run: Run) -> CellStatus:
    if not isinstance(key, Cell):
        return CellStatus("missing")
    if key.status == "ok" and (run.tps is None or (not run.summary and key.stopped == "duration")):
        return CellStatus("failed", "its sysbench.txt is absent or cut off; run `innobench verify`")
    if key.status == "ok" and not run.tps:
        return CellStatus("failed", "no transaction finished")
    if key.status == "unsustained" and run.error and not (key.source and run.summary):
        return CellStatus("failed", f"sysbench failed in {key.workload}: {run.error}")
    if key.status == "failed" and key.cause == f"sysbench failed in {key.workload}":
        # Such a cell has its error only among its notes.
        return CellStatus("failed", ": ".join(filter(None, [key.cause, parse("\n".join(key.notes)).error])))
    return CellStatus(key.status, key.cause)
