"""Telling what each file is. Its content counts for more than its name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from innobench.jobs.importer import machines, names
from innobench.jobs.importer.attachments import Attachments
from innobench.jobs.importer.logs import Log, has_header, has_rows, holds_log, last_words, read_logs
from innobench.jobs.importer.machines import Machines
from innobench.jobs.importer.servers import Servers
from innobench.jobs.importer.source import File
from innobench.results.telemetry_tools import tool_that_printed
from innobench.util.grouping import grouped

_FOREIGN = "not sysbench output or telemetry, so not imported"
_HEAD_BYTES = 4096
_UNREAD = {
    "the output of pidstat": r"\ALinux .*\n\s*.* UID +(?:TG|P)ID ",
    "the CSV file of dstat": r'\A"(?:Dstat|Dool|pcp-dstat) .*CSV',
    "the output of SHOW ENGINE INNODB STATUS": r"INNODB MONITOR OUTPUT",
    "the output of top": r"\Atop - \d\d:\d\d",
    "the output of tpcc-mysql": r"TPC-C Load Generator",
    "the output of HammerDB": r"HammerDB CLI|^Vuser \d+:",
}


@dataclass
class Sorted:
    servers: Servers
    attachments: Attachments
    machines: Machines
    logs: list[Log] = field(default_factory=list)


def sort_out(files: Iterable[File]) -> Sorted:
    found = Sorted(Servers(), Attachments(), Machines())
    unknown = {}
    for file in files:
        if (head := file.text(_HEAD_BYTES)) is not None and not _take(file, head, found):
            unknown[file] = head
    log_names = [log.file.name for log in found.logs]
    for file in found.servers.offer_by_content(unknown, log_names):
        del unknown[file]
    dead = _dead_runs(unknown, log_names)
    for file, text in unknown.items():
        if file in dead:
            found.logs += read_logs(file)
        elif text.strip() or _beside_a_log(file.name, found.logs):
            file.remark(_FOREIGN)
        else:
            file.damaged("left out: the file is empty, and its name does not say which run it was")
    found.logs.sort(key=lambda log: log.file.name)
    found.attachments.pair_the_rest(found.logs)
    return found


def _take(file: File, head: str, found: Sorted) -> bool:
    tool = tool_that_printed(head)
    unread = next((what for what, sign in _UNREAD.items() if re.search(sign, head, re.MULTILINE)), None)
    data = file.name.suffix.lower() in (".csv", ".json")
    if names.is_document(file.name) and not data:
        if names.is_write_up(file.name) and machines.TITLE in (text := file.text() or ""):
            found.machines.offer(file, text)
        else:
            file.remark(_FOREIGN)
    elif machines.TITLE in head:
        found.machines.offer(file, file.text() or "")
        found.logs += read_logs(file) if holds_log(file) else []
    elif has_header(head) if data else holds_log(file, head_only=True):
        found.logs += read_logs(file)
    elif unread:
        file.remark(f"{unread}, which innobench does not read")
    elif data and not tool:
        file.remark("interval lines without the rest of a log, so not imported" if has_rows(head) else _FOREIGN)
    elif tool := names.tool_of(file.name) or tool:
        found.attachments.offer(file, tool)
    elif not found.servers.offer(file):
        if not holds_log(file):
            return False
        found.logs += read_logs(file)
    return True


def _beside_a_log(name: PurePosixPath, logs: list[Log]) -> bool:
    threads = names.threads_in(name.parts)
    return threads is not None and any(
        log.file.name.parent == name.parent and names.threads_in(log.file.name.parts) == threads for log in logs
    )


def _dead_runs(unknown: dict[File, str], logs: list[PurePosixPath]) -> set[File]:
    """The logs of runs that died with no figure. Other files of a script may be named after the run too."""
    patterns = set(map(names.pattern_of, logs))
    dead = {
        file
        for file in unknown
        if names.is_percona_name(file.name)
        or (
            names.pattern_of(file.name) in patterns
            and (names.is_named_as_log(file.name) or names.threads_in(file.name.parts))
        )
    }
    taken = grouped([*logs, *(file.name for file in dead)], _run_named)
    return dead | {
        file
        for file, head in unknown.items()
        if names.is_named_as_log(file.name)
        and _run_named(file.name) not in taken
        and (not head.strip() or last_words(head) or "sysbench" in names.words_of(PurePosixPath(file.name.name)))
    }


def _run_named(name: PurePosixPath) -> tuple[PurePosixPath, int | None, int | None]:
    return name.parent, names.tier_in([name.name]), names.threads_in([name.name])
