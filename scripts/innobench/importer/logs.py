"""Finding the runs in a file, and judging whether each is a valid measurement."""

import hashlib
import re
import statistics
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from innobench.importer import names
from innobench.importer.notices import Notices
from innobench.importer.source import FILE_LIMIT, File, decode
from innobench.results import sysbench

_SIGNS = re.compile(r"sysbench \d\.\d\S* \(using|Running the test with|s \] thds: |SQL statistics:")
_OLD_FORMAT = re.compile(r"OLTP test statistics:|\] threads: \d+, tps:")
_OTHER_TEST = re.compile(r"\] thds: \d+ eps: |CPU speed:|File operations:|MiB transferred|General statistics:")
_HEAD_BYTES = 2048


@dataclass(eq=False)
class Log:
    """One run. `part` counts from 1 in a file that holds several, and `run` is kept without its interval lines."""

    file: File
    part: int | None
    run: sysbench.Run
    digest: str
    seconds: float | None = None
    status: Literal["ok", "failed", "unsustained"] = "ok"
    cause: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.file.name}#{self.part}" if self.part else str(self.file.name)

    def fail(self, cause: str) -> None:
        if self.status == "ok":
            self.status, self.cause = "failed", cause
        else:
            self.notes.append(cause)


def holds_log(file: File, notices: Notices, *, head_only: bool = False) -> bool:
    """A script's own output can come first, so the rest is searched before a file is given up."""
    text = decode(file.read(notices, _HEAD_BYTES if head_only else FILE_LIMIT) or b"")
    return text.startswith("FATAL: ") or bool(_SIGNS.search(text))


def read_logs(file: File, notices: Notices) -> list[Log]:
    name = str(file.name)
    if (content := file.read(notices)) is None:
        return []
    text = decode(content)
    if purpose := _other_purpose(file, text):
        notices.remark(name, f"{purpose}, so not imported")
        return []
    if "SQL statistics:" not in text and _OLD_FORMAT.search(text):
        notices.damaged(name, "left out: it is the output of sysbench 0.4 or 0.5, and 1.0 or later is needed")
        return []
    if b"\r\n" in content:
        notices.remark(name, "CRLF line endings, read as usual")
    parts = sysbench.split(text)
    if len(parts) > 1:
        notices.remark(name, "several runs in one file, each imported by itself")
    return [_judge(file, place if len(parts) > 1 else None, part, notices) for place, part in enumerate(parts, 1)]


def _other_purpose(file: File, text: str) -> str | None:
    if names.is_warmup(file.name):
        return "named as a warm-up"
    if "SQL statistics:" in text or " tps: " in text or "OLTP test statistics:" in text:
        return None
    if _OTHER_TEST.search(text):
        return "a sysbench test that uses no database"
    if "Running the test" not in text and re.search(r"(?:Creating|Dropping) table", text):
        return "the output of `prepare` or `cleanup`"
    return None


def _judge(file: File, part: int | None, text: str, notices: Notices) -> Log:
    run = sysbench.parse(text)
    digest = hashlib.sha256(text.strip().encode()).hexdigest()
    log = Log(file, part, replace(run, series=sysbench.Series(), histogram=()), digest, run.seconds)
    if run.queue_full and not _own_error(run, text):
        log.status, log.cause = "unsustained", "the offered rate was not sustained: sysbench's queue filled"
    elif cause := _failure(run, text):
        log.fail(cause)
    else:
        log.notes += _blemishes(run, text)
        if not run.series:
            notices.remark(log.name, "no interval lines, so no per-second samples")
        if run.percentile(95) is None and run.summary and "Threads fairness" in text:
            printed = ", ".join(f"p{percent:g}" for percent, value in run.summary.percentiles.items() if value)
            notices.remark(log.name, f"{printed or 'no percentile'} in place of p95, which stays empty")
    return log


def _own_error(run: sysbench.Run, text: str) -> str:
    """Not one of a `prepare` or `cleanup` that shares the file."""
    measured = text[max(text.find("Running the test"), 0) :].rpartition("SQL statistics:")[0]
    return replace(run, fatal=tuple(line for line in run.fatal if not run.summary or line in measured)).error


def _failure(run: sysbench.Run, text: str) -> str | None:
    if not text.strip("\0 \t\n"):
        return "the log is empty"
    if error := _own_error(run, text):
        return f"sysbench stopped with FATAL: {error}"
    if run.summary:
        return None if run.summary.transactions else "no transaction finished"
    if run.series:
        return f"the log is cut off after {run.seconds:.0f} s, before its summary"
    if run.version or run.threads:
        return "the log is cut off before its first figure"
    return f"the file holds no sysbench output; it begins with {text.strip().splitlines()[0][:100]!r}"


def _blemishes(run: sysbench.Run, text: str) -> list[str]:
    """What is amiss in a run whose totals can still be used."""
    found = []
    if run.fatal:
        found.append(f"outside the run, the log has {run.fatal[0][:300]}")
    if "Threads fairness" not in text:
        found.append("the summary is cut off; the figures before the cut are used")
    if "Checkpoint report:" in text:
        found.append("it has checkpoints, so its summary covers only the time after the last one")
    if run.summary and run.summary.reconnects:
        found.append(f"sysbench reconnected {run.summary.reconnects} times")
    if len(run.series) > 2 and run.seconds:
        step = max(statistics.median_low(later - earlier for earlier, later in pairwise(run.series.second)), 1)
        absent = int(run.seconds / step) - len(run.series)
        if absent > max(2, 0.01 * len(run.series)):
            found.append(f"{absent} of {absent + len(run.series)} interval lines are absent; the summary is whole")
    return found
