"""Folders of other people's logs, and telemetry in the layouts that their tools print."""

import re
from pathlib import Path

from innobench.analysis import frames
from innobench.jobs.importer.campaign import import_logs
from innobench.jobs.importer.hints import parse_hints
from innobench.results.reader import open_campaign
from support.synthetic import sysbench_log

COMMENTS = {"mysql": "MySQL Community Server - GPL", "mariadb": "mariadb.org binary distribution"}


def printed(name):
    """What a real run of sysbench, sysstat 12.6 or pt-summary printed."""
    return (Path(__file__).parents[1] / "fixtures" / "printed" / name).read_text()


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def import_files(folder, files, **hints):
    """Import the files, and return the campaign, its cells and every note."""
    return import_source(write_files(folder / "logs", files), folder / "out", **hints)


def import_source(source, out, **hints):
    imported = import_logs(source, out, parse_hints(**hints))
    campaign = open_campaign(out)
    return campaign, frames.cells(campaign), imported.notices.every_line()


def noted(notes, name, words):
    """Whether a note names the file and says the words."""
    return any(name in note.partition(": ")[0] and words in note for note in notes)


def variables(version="8.4.8", family="mysql", pool=2**31, host="db1", **more):
    rows = {"hostname": host, "innodb_buffer_pool_size": pool, "version": version, "version_comment": COMMENTS[family]}
    return "".join(f"{name}\t{value}\n" for name, value in (rows | more).items())


def one_statement_log(tps, *, threads=4, writes=False, command=""):
    """A log whose transactions are one statement each, so that only a name or its `command` can tell the script."""
    log = sysbench_log(tps, threads=threads, intervals=False)
    counts = {"read": 0 if writes else tps * 10, "write": tps * 10 if writes else 0, "other": 0, "total": tps * 10}
    for name, number in counts.items():
        log = re.sub(rf"(?m)^( +{name}: +)\d+$", rf"\g<1>{number}", log)
    log = re.sub(r"queries: .*", f"queries: {tps * 10} ({tps:.2f} per sec.)", log)
    return f"sysbench {command} run\n{log}" if command else log


def iostat(samples=10, *, host="db1", day="03/14/2026", reads=100, busy=50):
    """`iostat -dxm 1`, whose first report is since boot."""
    report = (
        "Device   r/s   rMB/s  r_await   w/s  wMB/s  w_await  aqu-sz  %util\n"
        "loop0   0.00    0.00     0.00  0.00   0.00     0.00    0.00   0.00\n"
        "sda   {0:.2f} {1:.2f}    0.50 20.00   1.00     0.70    0.10 {2:.2f}\n\n\n"
    )
    banner = f"Linux 6.8.0-60-generic ({host}) \t{day} \t_x86_64_\t(8 CPU)\n\n"
    return banner + report.format(9999, 999, 1) + report.format(reads, reads / 64, busy) * samples


def vmstat(samples=10, *, user=20, switches=3000):
    """`vmstat 1`, whose first row is since boot."""
    header = (
        "procs -----------memory---------- ---swap-- -----io---- -system-- ------cpu-----\n"
        " r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st\n"
    )
    row = " 2  0      0 812340  10240 204800    0    0  1600  1024  500 {0} {1}  5 {2}  0  0\n"
    return header + row.format(1, 0, 95) + row.format(switches, user, 95 - user) * samples
