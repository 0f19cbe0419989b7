"""Telling what each file is. What it holds counts before what it is called."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from innobench.jobs.importer import machines, names
from innobench.jobs.importer.attachments import Attachments
from innobench.jobs.importer.logs import Log, has_header, has_rows, holds_log, last_words, read_logs
from innobench.jobs.importer.machines import Machines
from innobench.jobs.importer.notices import Notices
from innobench.jobs.importer.servers import Servers
from innobench.jobs.importer.source import File, decode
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


def sort_out(files: Iterable[File], notices: Notices) -> Sorted:
    found = Sorted(Servers(notices), Attachments(notices), Machines(notices))
    unknown = {}
    for file in files:
        if (head := file.read(notices, _HEAD_BYTES)) is not None and not _take(file, decode(head), found, notices):
            unknown[file] = decode(head)
    dead = _dead_runs(unknown, [log.file.name for log in found.logs])
    for file, text in unknown.items():
        if file in dead:
            found.logs += read_logs(file, notices)
        elif text.strip() or _beside_a_log(file.name, found.logs):
            notices.remark(str(file.name), _FOREIGN)
        else:
            notices.damaged(str(file.name), "left out: the file is empty, and its name does not say which run it was")
    found.logs.sort(key=lambda log: log.file.name)
    found.attachments.pair_the_rest(found.logs)
    return found


def _take(file: File, head: str, found: Sorted, notices: Notices) -> bool:
    name, tool = str(file.name), tool_that_printed(head)
    unread = next((what for what, sign in _UNREAD.items() if re.search(sign, head, re.MULTILINE)), None)
    data = file.name.suffix.lower() in (".csv", ".json")
    if names.is_document(file.name) and not data:
        content = file.read(notices) if names.is_write_up(file.name) else None
        if content and machines.TITLE.encode() in content:
            found.machines.offer(file, content)
        else:
            notices.remark(name, _FOREIGN)
    elif machines.TITLE in head:
        found.machines.offer(file, file.read(notices) or b"")
        found.logs += read_logs(file, notices) if holds_log(file, notices) else []
    elif has_header(head) if data else holds_log(file, notices, head_only=True):
        found.logs += read_logs(file, notices)
    elif unread:
        notices.remark(name, f"{unread}, which innobench does not read")
    elif data and not tool:
        notices.remark(
            name, "interval lines without the rest of a log, so not imported" if has_rows(head) else _FOREIGN
        )
    elif tool := names.tool_of(file.name) or tool:
        found.attachments.offer(file, tool)
    elif not found.servers.offer(file):
        if not holds_log(file, notices):
            return False
        found.logs += read_logs(file, notices)
    return True


def _beside_a_log(name: PurePosixPath, logs: list[Log]) -> bool:
    threads = names.threads_in(name.parts)
    return threads is not None and any(
        log.file.name.parent == name.parent and names.threads_in(log.file.name.parts) == threads for log in logs
    )


def _dead_runs(unknown: dict[File, str], logs: list[PurePosixPath]) -> set[File]:
    """The files that stand for a run which printed nothing. A script's other files have the run's name too."""
    patterns = set(map(names.pattern_of, logs))
    dead = {
        file
        for file in unknown
        if names.is_percona_name(file.name)
        or (
            names.pattern_of(file.name) in patterns
            and (names.promises_log(file.name) or names.threads_in(file.name.parts))
        )
    }
    taken = grouped([*logs, *(file.name for file in dead)], _run_named)
    return dead | {
        file
        for file, head in unknown.items()
        if names.promises_log(file.name)
        and _run_named(file.name) not in taken
        and (not head.strip() or last_words(head) or "sysbench" in names.words_of(PurePosixPath(file.name.name)))
    }


def _run_named(name: PurePosixPath) -> tuple[PurePosixPath, int | None, int | None]:
    return name.parent, names.tier_in([name.name]), names.threads_in([name.name])
