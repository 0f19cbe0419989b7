"""Finding the runs in a file, and judging whether each is a valid measurement."""

import hashlib
import re
import statistics
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from innobench.jobs.importer import names
from innobench.jobs.importer.command_lines import CommandLine, command_lines
from innobench.jobs.importer.source import FILE_LIMIT, File
from innobench.privacy.failures import masked_sysbench_log
from innobench.results import sysbench
from innobench.results.sysbench_intervals import Series, reads_and_writes
from innobench.results.trials import shortfall
from innobench.util.text import decode

_HEADER = re.compile(r"sysbench v?\d\.\d\S*(?: \(using|:  multi)|Running the test with")
_FIGURES = re.compile(
    r"s \] thds: |s\] (?:threads: \d+|Intermediate results: \d+ threads),? tps:|(?:SQL|OLTP test) statistics:"
)
# What sysbench, LuaJIT or the shell says when a run dies without a FATAL line.
_LAST_WORDS = re.compile(
    r"^PANIC: .*|^[Ii]nvalid (?:option|value).*|^Unknown option.*|.*Assertion .* failed.*|.*loading shared librar.*"
    r"|.*sysbench: (?:command not found|not found|No such file|Permission denied).*"
    r"|\b(?:Segmentation fault|Bus error|Illegal instruction|Aborted|Killed|Terminated|Hangup)\b",
    re.MULTILINE,
)
# FATAL lines after which the run goes on, or ends in good order.
_HARMLESS = {
    "limit has expired, forcing shutdown": "--forced-shutdown ended it, so its last transactions were not counted",
    "`report_intermediate' function failed": "its script failed to print interval lines; the summary is whole",
}
_OTHER_TEST = re.compile(
    r"\] thds: \d+ eps: |CPU speed:|File operations:|Mi?B transferred|General statistics:|Test execution summary:"
)
# sysbench 0.4 says in its header how it draws rows and runs transactions.
_MODE = re.compile(r'^Using (\w+ distribution(?: \([\w ,]{1,80}\))?|"?[A-Z ]{1,20}"? for starting transactions)', re.M)
_HEAD_BYTES = 2048


@dataclass(eq=False)
class Log:
    """One run. `part` counts from 1 in a file that holds several, and `run` is kept without its interval lines.

    `usual_form` is False for the output of sysbench 0.5, and for figures in CSV or JSON.
    """

    file: File
    part: int | None
    run: sysbench.Run
    digest: str
    seconds: float | None = None
    status: Literal["ok", "failed", "unsustained"] = "ok"
    cause: str = ""
    notes: list[str] = field(default_factory=list)
    usual_form: bool = True
    command: CommandLine | None = None
    modes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.file.name}#{self.part}" if self.part else str(self.file.name)

    @property
    def identity(self) -> str:
        """Equal for copies of one log. Two attempts can fail in the same words, so a log with no figures is no copy."""
        return self.digest if self.seconds else self.name

    def damaged(self, what: str) -> None:
        self.file.notices.damaged(self.name, what)

    def remark(self, what: str) -> None:
        self.file.notices.remark(self.name, what)

    def fail(self, cause: str) -> None:
        if self.status == "ok":
            self.status, self.cause = "failed", cause
        else:
            self.notes.append(cause)


def holds_log(file: File, *, head_only: bool = False) -> bool:
    """A script's own output can come first, so the rest is searched before a file is given up."""
    text = file.text(_HEAD_BYTES if head_only else FILE_LIMIT) or ""
    if text.startswith(("FATAL: ", "PANIC: ", "Invalid value for the '")) or _HEADER.search(text):
        return True
    return bool(_FIGURES.search(text)) or has_rows(text)


def has_rows(text: str) -> bool:
    """Whether it has sysbench's CSV or JSON. Other tables have ten numbers too, but theirs do not add up."""
    series, rates = sysbench.parse(text).series, reads_and_writes(text)
    return bool(series) and all(
        reads + writes <= qps + 0.1 >= tps
        for (reads, writes), qps, tps in zip(rates, series.qps, series.tps, strict=False)
    )


def has_header(text: str) -> bool:
    return bool(_HEADER.match(text.lstrip()))


def last_words(text: str) -> str:
    ending = "\n".join(line[:300] for line in text.splitlines()[-30:])
    return found[0].strip() if (found := _LAST_WORDS.search(ending)) else ""


def read_logs(file: File) -> list[Log]:
    if (content := file.read()) is None:
        return []
    text = masked_sysbench_log(decode(content, "replace"))
    if purpose := _other_purpose(file, text):
        file.remark(f"{purpose}, so not imported")
        return []
    if b"\r\n" in content:
        file.remark("CRLF line endings, read as usual")
    parts = sysbench.split(text)
    if len(parts) > 1:
        file.remark("several runs in one file, each imported by itself")
    logs = [_judge(file, place if len(parts) > 1 else None, part) for place, part in enumerate(parts, 1)]
    for log, command in zip(logs, command_lines(text), strict=False):
        log.command = command
    return logs


def _other_purpose(file: File, text: str) -> str | None:
    if names.is_warmup(file.name):
        return "named as a warm-up"
    if sysbench.summary_place(text) < len(text) or " tps: " in text:
        return None
    if _OTHER_TEST.search(text):
        return "a sysbench test that uses no database"
    if "Running the test" not in text and re.search(r"(?:Creating|Dropping) table", text):
        return "the output of `prepare` or `cleanup`"
    return None


def _judge(file: File, part: int | None, text: str) -> Log:
    run = sysbench.parse(text)
    digest = hashlib.sha256(text.strip().encode()).hexdigest()
    log = Log(file, part, replace(run, series=Series(), histogram=()), digest, run.seconds)
    log.usual_form = (not run.series or " lat (ms," in text) and (not run.summary or "SQL statistics:" in text)
    log.modes = tuple(" ".join(mode.split()) for mode in _MODE.findall(text))
    if run.queue_full and not _error_of_run(run, text):
        log.status, log.cause = "unsustained", "the offered rate was not sustained: sysbench's queue filled"
    elif cause := _failure(run, text):
        log.fail(cause)
    elif run.rate and (cause := shortfall(run, run.rate)):
        log.status, log.cause = "unsustained", cause
    else:
        log.notes += _defects(run, text)
        if run.tps and run.tps < 1:
            log.remark(f"sysbench rounded its TPS to {run.tps:.2f}, which may be off by {0.005 / run.tps:.0%}")
        if not run.series:
            log.remark("no interval lines, so no per-second samples")
        if run.percentile(95) is None and run.summary and "Threads fairness" in text:
            printed = ", ".join(f"p{percent:g}" for percent, value in run.summary.percentiles.items() if value)
            log.remark(f"{printed or 'no percentile'} in place of p95, which stays empty")
    return log


def _error_of_run(run: sysbench.Run, text: str) -> str:
    """An error of `prepare` or `cleanup` in the same file does not count. sysbench 0.5 prints errors as ALERT."""
    measured = text[max(text.find("Running the test"), 0) : sysbench.summary_place(text)]
    fatal = [line for line in run.fatal if not run.summary or (line in measured and not _harmless(line))]
    alerts = re.findall(r"^ALERT: (.*\d{4}.*)", measured, re.MULTILINE) if fatal and not run.queue_full else []
    return replace(run, fatal=(*alerts[:1], *fatal)).error


def _harmless(line: str) -> str | None:
    return next((meaning for words, meaning in _HARMLESS.items() if words in line), None)


def _failure(run: sysbench.Run, text: str) -> str | None:
    if not text.strip("\0 \t\n"):
        return "the log is empty"
    if error := _error_of_run(run, text):
        return f"sysbench stopped with FATAL: {error}"
    if run.summary:
        return None if run.summary.transactions else "no transaction finished"
    if words := last_words(text):
        return f"sysbench died{f' after {run.seconds:.0f} s' if run.series else ''}: {words}"
    if run.series:
        return f"the log is cut off after {run.seconds:.0f} s, before its summary"
    if run.version or run.threads:
        return "the log is cut off before its first figure"
    return f"the file holds no sysbench output; it begins with {text.strip().splitlines()[0][:100]!r}"


def _defects(run: sysbench.Run, text: str) -> list[str]:
    """What is wrong with a run whose totals can still be used."""
    found = [_harmless(line) or f"outside the run, the log has {line[:300]}" for line in run.fatal[:1]]
    if sysbench.summary_place(text) < len(text) and "Threads fairness" not in text:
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
