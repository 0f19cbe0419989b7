"""Deciding whether a finished sysbench run is a measurement. Its exit code alone does not tell."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from innobench.load.workloads.workload import Workload
from innobench.privacy.failures import masked_output
from innobench.results.sysbench import Run, parse
from innobench.results.trials import shortfall
from innobench.util.errors import InputError, RunFault
from innobench.util.text import count, first_names, printable

_MIN_OVERRUN_SECONDS = 15
_MIN_SHARE_MATCHED = 0.9

# What to do about the errors that have one likely cause.
_ADVICE = {
    r"failed to initialize within": "Its threads must all connect in 30 s. Raise back_log and net.core.somaxconn.",
    r"error 1040\b": "Raise max_connections.",
    r"\b1461\b": "Raise statements_per_thread on the workload, or max_prepared_stmt_count.",
    r"is not recorded with the campaign": "Add that file to the workload's `modules`.",
    r"error 1146\b": "A script's tables come from its own prepare or from a dump. Otherwise it gets sbtest's.",
    r"error 2059\b": "sysbench's client library lacks the server's authentication plugin.",
    r"sb_thread_create|error 1135\b|error 200[14]\b": "Raise ulimit -u and ulimit -n.",
    r"\b20(06|13)\b": "The server closed the connection; its error log says why.",
}


class TooShort(RunFault):
    """The cell is too short for its number of threads, which another attempt would not change."""


@dataclass
class Observed:
    """What was seen while sysbench ran. It has no exit code if it had to be killed."""

    deadline: float
    began: float | None = None
    ended: float | None = None
    stopped: str = ""
    stopped_at: int | None = None
    exit_code: int | None = None
    emulated: bool = False


@dataclass(frozen=True)
class SysbenchOutcome:
    """`began` is when all threads had connected, so start-up is never part of a measurement."""

    run: Run
    began: float
    ended: float
    stopped: str
    status: Literal["ok", "unsustained", "failed"] = "ok"
    cause: str = ""
    notes: tuple[str, ...] = ()


def judge(
    text: str, observed: Observed, workload: Workload, *, threads: int, seconds: float, rate: int | None, measured: bool
) -> SysbenchOutcome:
    run = parse(text)
    outcome = SysbenchOutcome(
        run, observed.began or time.time(), observed.ended or time.time(), observed.stopped or "duration"
    )
    # Not a fault, since another attempt that happened to pass would hide it.
    if measured and (broken := re.search("broken invariant: (.*)", "\n".join(run.fatal))):
        said = "the script reported one, and the cell's sysbench.txt has its words" if workload.private else broken[1]
        return replace(outcome, status="failed", cause=f"a broken invariant: {said}")
    if run.error or not (rate and run.queue_full):
        _check_finished(text, run, observed, workload)
    if rate and (cause := shortfall(run, rate)):
        return replace(outcome, status="unsustained", cause=cause)
    # A replay ends with its log, and a thread has only the work of the connections that it was dealt.
    # An emulated run is no measurement, however long it is.
    if measured and not workload.log and not ((rate or observed.emulated) and run.transactions):
        _check_length(run, workload, threads, observed.stopped_at or seconds)
    return replace(outcome, notes=(*_notes(run, workload), *_unrecorded(text)))


def _check_finished(text: str, run: Run, observed: Observed, workload: Workload) -> None:
    if observed.exit_code == 0 and run.summary and not run.fatal:
        return
    if observed.exit_code == 0 and not run.fatal:
        raise InputError(f"{workload.name} never connected to the server", "Call sysbench.sql.driver():connect().")
    evidence = _shown(run.fatal[:4] or [line for line in text.splitlines() if line.strip()][-4:], workload)
    if observed.exit_code is None and not run.fatal:
        when = "did not end on time" if observed.began else "never started its threads"
        raise RunFault(f"sysbench hung: it {when}, and was killed", *evidence)
    if (observed.exit_code or 0) < 0:
        raise RunFault(f"sysbench was ended by signal {-(observed.exit_code or 0)}", *evidence)
    advice = [fix for pattern, fix in _ADVICE.items() if re.search(pattern, "\n".join(run.fatal))]
    if "Initializing worker threads" not in text:
        fixes = advice or ["Correct the script or its options."]
        raise InputError(f"sysbench cannot start {workload.name}", *evidence, *fixes)
    [error] = _shown([run.error], workload) if run.error else [""]
    others = [line for line in evidence if not error or error not in line]
    raise RunFault(": ".join(filter(None, [f"sysbench failed in {workload.name}", error])), *others, *advice)


def _shown(lines: Sequence[str], workload: Workload) -> list[str]:
    return [masked_output(line) if workload.private else line for line in lines]


def check_prepare(text: str, exit_code: int, workload: Workload) -> None:
    """sysbench exits with 0 when a thread of a parallel command fails. A script may also catch an error and go on."""
    if exit_code or re.search("^FATAL: .*function failed", text, re.MULTILINE):
        lines = parse(text).fatal[-4:] or text.strip().splitlines()[-4:]
        advice = [fix for pattern, fix in _ADVICE.items() if re.search(pattern, text)]
        raise InputError(
            f"the prepare of {workload.name} failed",
            *(printable(line[:300]) for line in _shown(lines, workload)),
            *(advice or ["Correct the script or its options."]),
            "To run it on the sbtest tables, add prepare = false to the workload.",
        )


def _check_length(run: Run, workload: Workload, threads: int, seconds: float) -> None:
    transactions, took = run.transactions or 0, run.seconds or 0
    if transactions < workload.least_transactions * threads or took - seconds > max(seconds, _MIN_OVERRUN_SECONDS):
        raise TooShort(
            f"{seconds} s is too short for {count(threads, 'thread')}",
            f"The run took {took:.0f} s, and made {transactions / threads:.1f} transactions for each thread.",
            "Raise the duration, or lower the number of threads.",
        )


def _unrecorded(text: str) -> list[str]:
    paths = sorted(set(re.findall(r"^innobench: the script reads (.*)$", text, re.MULTILINE)))
    note = f"The script read {first_names(paths, 3)}, which the campaign has not recorded and which may have changed."
    return [f"{printable(note)} List such files under the workload's `data_files`."] if paths else []


def _notes(run: Run, workload: Workload) -> tuple[str, ...]:
    """sysbench counts a DELETE that matched nothing as a transaction, but not as a write."""
    summary = run.summary
    if workload.script != "oltp_delete" or not summary or not summary.transactions or summary.writes is None:
        return ()
    matched = summary.writes / summary.transactions
    if matched >= _MIN_SHARE_MATCHED:
        return ()
    return (f"{1 - matched:.0%} of the deletes matched no row, and still count. Use more rows or a shorter duration.",)
