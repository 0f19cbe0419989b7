"""Is tpcc like Percona Lab's sysbench-tpcc? docs/workloads.md sums up what this prints.

    PYTHONPATH=scripts:checks python benchmarks/tpcc.py FOLDER_OF_SYSBENCH_TPCC

It needs an idle host for about 6 minutes. Both run on one MySQL server, in alternating pairs, each on its own tables.
"""

import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd

from innobench.load import workloads
from innobench.load.sql import Endpoint, query
from innobench.load.workloads import custom
from innobench.util.units import GIB
from support import load
from support.intervals import with_interval
from support.servers import server

PAIRS, SECONDS, THREADS, WAREHOUSES = 8, 15, 2, 2
# A statement that each transaction of a type sends once, in both scripts.
MARKS = {
    "new order": "UPDATE `district1?` SET `d_next_o_id`",
    "payment": "UPDATE `warehouse",
    "order status": "SELECT `ol_i_id` , `ol_supply_w_id`",
    "stock level": "SELECT COUNT . DISTINCT",
}
DIGESTS = (
    "SELECT SUM(count_star) FROM performance_schema.events_statements_summary_by_digest WHERE digest_text RLIKE %s"
)
COUNTERS = {
    "Rows read": "Innodb_rows_read",
    "Rows inserted": "Innodb_rows_inserted",
    "Rows updated": "Innodb_rows_updated",
    "Rows deleted": "Innodb_rows_deleted",
    "Statements": "Questions",
}


def counts(admin: Endpoint) -> Counter[str]:
    with admin.connect() as connection:
        status = dict(query(connection, "SHOW GLOBAL STATUS"))
        found = {name: int(query(connection, DIGESTS, f"^{mark}")[0][0] or 0) for name, mark in MARKS.items()}
    return Counter(found | {name: int(status[counter]) for name, counter in COUNTERS.items()})


def measure(workload: workloads.Workload, running, folder: Path, seed: int) -> dict[str, float]:
    before, used = counts(running.admin), resource.getrusage(resource.RUSAGE_CHILDREN)
    done = load.run(workload, folder, running.endpoint, threads=THREADS, seconds=SECONDS, seed=seed).run.transactions
    now, added = resource.getrusage(resource.RUSAGE_CHILDREN), counts(running.admin) - before
    mix = {name: added[name] for name in MARKS} | {"delivery": done - sum(added[name] for name in MARKS)}
    return {
        **{f"Share of {name}, %": 100 * shares / done for name, shares in mix.items()},
        **{name: added[name] / done for name in COUNTERS},
        "Client CPU, µs": 1e6 * (sum(now[:2]) - sum(used[:2])) / done,
    }


def main(theirs: Path, folder: Path) -> None:
    spec = workloads.WorkloadSpec.model_validate({"script": theirs / "tpcc.lua", "options": {"scale": WAREHOUSES}})
    scripts = {
        "tpcc": load.workload("tpcc", {"warehouses": WAREHOUSES}),
        "sysbench-tpcc": load.workload(custom.with_sources(spec, workloads.DatasetSpec()), {}),
    }
    settings = {"performance_schema": True, "commit_durability": "none", "binlog": "off", "redo_capacity": "1G"}
    keys = {"workload": "tpcc", "dataset": {"warehouses": WAREHOUSES}, "pool": 2 * GIB, "settings": settings}
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in scripts}
    with server("mysql-8.4", **keys) as running:
        load.sysbench().prepare(scripts["sysbench-tpcc"], running.endpoint, threads=WAREHOUSES)
        for pair in range(PAIRS + 1):
            for name in sorted(scripts, reverse=bool(pair % 2)):
                runs[name].append(measure(scripts[name], running, folder, pair))
    ours, other = (pd.DataFrame(repeats[1:]) for repeats in runs.values())  # The first pair warms the server up.
    print("| For each transaction | tpcc | sysbench-tpcc | Ratio (95% interval) |\n|---|--:|--:|--:|")
    for name in ours:
        ratio = with_interval(ours[name] / other[name])
        print(f"| {name} | {ours[name].mean():.2f} | {other[name].mean():.2f} | {ratio} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), Path(scratch))
