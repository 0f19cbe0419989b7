"""Reading reports back, and one campaign that fills every section."""

import json
import re
from dataclasses import replace

from innobench.jobs.report import output
from innobench.model.contender import Swept
from innobench.model.host import Link
from innobench.report.document import Claims, Table, Text
from innobench.report.scope import Scope
from innobench.report.study import Study
from innobench.util.units import GIB
from support.synthetic import MISSING, Measured, contender, counters, grid, sysbench_log, write_campaign

HOSTILE = '</script><img src=//x.invalid/a onerror="alert(1)"><a href="//x.invalid">%{y}</a> | $x_1$ [a](b)'
STACKS = "mysqld;do_command;row_search 60\nmysqld;do_command;<b>lock</b> 30\nio;pwrite 10\n"
WAITS = "kind,event,count,seconds\nmutex,wait/synch/mutex/innodb/trx_mutex,2000,0.5\nio,wait/io/file/log,10,0.25\n"


def document(*campaigns):
    return output.document(Study(campaigns))


def section(report, anchor):
    return next((one for one in report.sections if one.anchor == anchor), None)


def blocks(parts, kind):
    """Every block of one kind that shows before the reader has chosen anything, however deep it lies."""
    found = []
    for block in (block for block in parts if getattr(block, "scope", Scope()).at_first):
        found += [block] if isinstance(block, kind) else []
        found += blocks(getattr(block, "blocks", getattr(block, "static", ())), kind)
    return found


def warnings(report):
    return " ".join(one.text for one in blocks(section(report, "trust").blocks, Text) if one.tone == "warning")


def rows(report, anchor, caption=""):
    """The first table of a section whose caption holds `caption`, by first cell and column."""
    table = next(one for one in blocks(section(report, anchor).blocks, Table) if caption in one.caption)
    return {row.cells[0]: dict(zip(table.columns, row.cells, strict=True)) for row in table.rows}


def claims(report, lead, anchor="findings"):
    found = (claim for block in blocks(section(report, anchor).blocks, Claims) for claim in block.claims)
    return [claim for claim in found if lead in (claim.lead, None) and claim.scope.at_first]


def embedded(page, name):
    return json.loads(re.search(rf'<script type="application/json" id="{name}">(.*?)</script>', page)[1])


def add_profile(campaign, cell, files):
    folder = campaign.root / "profiles" / cell.id
    folder.mkdir(parents=True)
    for name, text in {"cell.json": cell.model_dump_json(), **files}.items():
        (folder / name).write_text(text)


def rich_campaign(root):
    """Three scenarios, two tiers and two repeats, with a stall, a failure, a hole, a profile and a hostile label."""
    speeds = [
        (contender("mysql-8.0.33"), 100),
        (contender("mysql-8.4.2", origin="other"), 150),
        (contender("mariadb-10.11.18", HOSTILE), 120),
    ]
    busy = {"system.csv": counters(cpu_user_s=7, cpu_system_s=0.8, cpu_idle_s=0.2, server_cpu_s=7, client_cpu_s=0.8)}
    scenarios = [("rw-local", "oltp_read_write", 1), ("rw-network", "oltp_read_write", 0.8)]
    cells = [
        Measured(who, speed * scale * size * threads**0.5 * (1 + repeat / 100), threads, repeat, size * GIB, *where)
        for *where, scale in [*scenarios, ("ro-local", "oltp_read_only", 2)]
        for who, speed in speeds
        for size in (1, 4)
        for threads in (1, 4, 16)
        for repeat in (1, 2)
    ]
    cells[0].tps, cells[0].files = [125.0] * 4 + [0.0] * 2 + [125.0] * 4, busy
    cells[2].tps = cells[3].tps = None
    cells[2].fields = {"cause": HOSTILE}
    cells[-1].tps = MISSING
    cells += [
        Measured(who, rate, 8, rate=rate, workload="oltp_point_select") for who, _ in speeds for rate in (100, 200)
    ]
    link = Link(client="bench1", server="bench1", round_trip_ms=0.25, clock_offset_ms=0)
    campaign = write_campaign(root, cells, name=HOSTILE, description=HOSTILE, notes=[HOSTILE], links=[link])
    add_profile(campaign, campaign.cells[0], {"stacks.folded": STACKS, "waits.csv": WAITS})
    return campaign


def sweep_campaign(root, figures):
    """A sweep of io_capacity, from {engine: {value: {threads: [tps of each repeat]}}}."""
    cells = []
    for engine, values in figures.items():
        for value, levels in values.items():
            place = Swept(name="io_capacity", value=value, subject=engine)
            who = contender(engine, f"{engine} io_capacity={value}", sweep=place)
            cells += [replace(cell, contender=who) for cell in grid({engine: levels})]
    return write_campaign(root, cells)


def profiled_pair(root, before, after, *, notes="perf took 9 samples of the server's CPU time, at 100 Hz."):
    """Two builds with a profile each. A side is its TPS over 10 s, its folded stacks, and its waits."""
    builds = [contender("mysql-8.4.2", name) for name in ("base", "patched")]
    campaign = write_campaign(root, [Measured(who, 100) for who in builds])
    for cell, (tps, stacks, waits) in zip(campaign.cells, (before, after), strict=True):
        files = {"sysbench.txt": sysbench_log(tps), "stacks.folded": stacks, "waits.csv": waits, "notes.txt": notes}
        add_profile(campaign, cell, files)
    return campaign
