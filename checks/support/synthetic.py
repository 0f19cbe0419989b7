"""Campaigns and sysbench logs made from given figures, for tests of what reads them.

campaign = write_campaign(folder, {"mysql-8.4.2": {1: [100, 102], 16: [900, None]}, "mariadb-10.11.18": ...})
"""

import statistics
from dataclasses import dataclass, field

from innobench.model.cell import Cell, CellKey, Start
from innobench.model.contender import Contender
from innobench.model.engine import Engine
from innobench.model.host import Host
from innobench.model.manifest import Manifest
from innobench.results.reader import open_campaign
from innobench.results.writer import Writer, to_table
from innobench.util.text import slug
from innobench.util.units import GIB, exact_size

BEGAN = 1_800_000_000.0
MISSING = "missing"


def sysbench_log(tps, *, threads=4, seconds=10, writes=True, percentile=95, errors=0.0, intervals=True, rate=None):
    """What sysbench 1.0 prints for an OLTP run. `tps` is one figure, or one for each second."""
    series = [float(tps)] * seconds if isinstance(tps, int | float) else list(tps)
    mean, seconds = statistics.fmean(series), len(series)
    count, written = round(mean * seconds), 4 if writes else 0
    average = 1000 * threads / mean if mean else 0
    lines = [
        "sysbench 1.0.20 (using system LuaJIT 2.1.0-beta3)\n",
        "Running the test with following options:",
        f"Number of threads: {threads}",
        *([f"Target transaction rate: {rate}/sec"] if rate else []),
        "Initializing worker threads...\n\nThreads started!\n",
    ]
    for second, value in enumerate(series if intervals else [], 1):
        lines.append(
            f"[ {second}s ] thds: {threads} tps: {value:.2f} qps: {value * (16 + written):.2f} "
            f"(r/w/o: {value * 14:.2f}/{value * written:.2f}/{value * 2:.2f}) "
            f"lat (ms,{percentile}%): {2000 * threads / value if value else 0:.2f} err/s: {errors:.2f} reconn/s: 0.00"
        )
    lines += [
        "SQL statistics:\n    queries performed:",
        f"        read:      {count * 14}\n        write:     {count * written}\n        other:     {count * 2}",
        f"        total:     {count * (16 + written)}",
        f"    transactions:  {count} ({mean:.2f} per sec.)",
        f"    queries:       {count * (16 + written)} ({mean * (16 + written):.2f} per sec.)",
        f"    ignored errors: {round(errors * seconds)} ({errors:.2f} per sec.)",
        "    reconnects:    0      (0.00 per sec.)\n",
        f"General statistics:\n    total time:    {seconds:.4f}s\n    total number of events: {count}\n",
        f"Latency (ms):\n         min:  {average / 2:.2f}\n         avg:  {average:.2f}",
        f"         max:  {average * 4:.2f}",
        f"         {percentile}th percentile:  {average * 2:.2f}\n         sum:  {average * count:.2f}\n",
        f"Threads fairness:\n    events (avg/stddev):  {count / threads:.4f}/0.00",
        f"    execution time (avg/stddev):   {seconds:.4f}/0.00\n",
    ]
    return "\n".join(lines) + "\n"


def counters(seconds=10, *, began=BEGAN, gauges=None, **rates):
    """A system.csv or status.csv whose counters rise at the given rates."""
    gauges = gauges or {}
    rows = [["time", *rates, *gauges]]
    rows += [[began + t, *(rate * t for rate in rates.values()), *gauges.values()] for t in range(seconds + 1)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def contender(engine, label=None, **fields):
    """A contender from an engine id such as `mysql-8.4.2`."""
    family, _, version = engine.partition("-")
    pin = Engine(id=engine, family=family, version=version, origin=fields.pop("origin", "synthetic"))
    return Contender(id=slug(label or engine), label=label or engine, engine=pin, **{"isolation": "none", **fields})


@dataclass
class Measured:
    """One cell. `tps` is a figure, a list with one for each second, None for a failed cell, or MISSING.

    `files` are further raw files of the cell, `fields` further fields of Cell, and `log` arguments of sysbench_log.
    A virtual machine reports what was planned, but for what is `reported`.
    """

    contender: str | Contender
    tps: object
    threads: int = 4
    repeat: int = 1
    pool: int = GIB
    scenario: str = "rw-local"
    workload: str = "oltp_read_write"
    rate: int | None = None
    interleaved: bool = False
    host: str = "bench1"
    variables: dict = field(default_factory=dict)
    mismatches: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)
    log: dict = field(default_factory=dict)
    reported: dict = field(default_factory=dict)


def grid(figures, **common):
    """Cells from {contender: {threads: [tps of each repeat]}}."""
    return [
        Measured(name, tps, threads, repeat, **common)
        for name, levels in figures.items()
        for threads, repeats in levels.items()
        for repeat, tps in enumerate(repeats, 1)
    ]


def write_campaign(root, measured, **manifest):
    """Write and open a campaign. `measured` is a list of Measured or what `grid` takes; the rest is for Manifest."""
    measured = grid(measured) if isinstance(measured, dict) else measured
    writer, contenders, planned = Writer(root, durable=False), {}, []
    for one in measured:
        entry = contender(one.contender) if isinstance(one.contender, str) else one.contender
        contenders[entry.id] = entry
        place = {"contender": entry.id, "buffer_pool_bytes": one.pool, "repeat": one.repeat}
        place |= {"scenario": one.scenario, "workload": one.workload}
        start = f"{one.scenario}.{slug(one.workload)}.{entry.id}.{exact_size(one.pool)}.r{one.repeat}"
        name = f"{start}.t{one.threads}" + (f".rate{one.rate}" if one.rate else "")
        load = {"threads": one.threads, "rate": one.rate, "interleaved": one.interleaved}
        planned.append(CellKey(id=name, tier=exact_size(one.pool), **load, **place))
        if one.tps == MISSING:
            continue
        if not (root / "starts" / start).exists():
            staged = writer.stage(start)
            variables = {"version": entry.engine.version, "innodb_buffer_pool_size": str(one.pool), **one.variables}
            (staged / "variables.txt").write_text(to_table(variables))
            (staged / "my.cnf").write_text(f"[mysqld]\ninnodb_buffer_pool_size = {exact_size(one.pool)}\n")
            seen = {"host": one.host, "server_version": entry.engine.version, "mismatches": one.mismatches}
            seen["vm"] = entry.vm and entry.vm.model_dump() | one.reported
            writer.publish_start(staged, Start(id=start, **seen, **place))
        _write_cell(writer, one, planned[-1], start)
    hosts = {one.host: Host(name=one.host, cpus=8) for one in measured}
    defaults = {"origin": "run", "name": "synthetic", "contenders": list(contenders.values()), "hosts": hosts}
    writer.write_manifest(Manifest(**{**defaults, "planned": planned, **manifest}))
    writer.seal()
    return open_campaign(root)


def _write_cell(writer, one, key, start):
    options = {"threads": one.threads, "writes": one.scenario.startswith("rw"), "rate": one.rate, **one.log}
    log = "FATAL: lost connection\n" if one.tps is None else sysbench_log(one.tps, **options)
    seconds = len(one.tps) if isinstance(one.tps, list) else options.get("seconds", 10)
    fields = {"status": "failed", "cause": "lost connection"} if one.tps is None else {"status": "ok"}
    fields |= {"start": start, "host": one.host, "client_host": one.host, "began": BEGAN, "ended": BEGAN + seconds}
    staged = writer.stage(key.id)
    for name, text in {"sysbench.txt": log, **one.files}.items():
        (staged / name).write_text(text)
    writer.publish_cell(staged, Cell(**{**key.model_dump(), **fields, **one.fields}))
