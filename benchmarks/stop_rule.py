"""The stop rule's figures in docs/statistics.md, from an import of Percona's logs.

PYTHONPATH=scripts python benchmarks/stop_rule.py DIR
"""

import sys
from pathlib import Path

from innobench.analysis.replay import replay, score
from innobench.results.reader import open_campaign

# Every other engine in sorted order. The split was fixed before any series was looked at.
TUNED_ON = ("mariadb-10.11.", "mariadb-12.1.", "mysql-8.0.", "mysql-9.6.", "percona-8.0.")


def main(directory):
    rows, _ = replay(open_campaign(directory))
    halves = {
        "held out": [row for row in rows if not row.contender.startswith(TUNED_ON)],
        "tuned on": [row for row in rows if row.contender.startswith(TUNED_ON)],
        "all": rows,
    }
    print("| Engines | Runs | Count | Time saved | Error, 95th percentile | Worst error |\n|---|---|--:|--:|--:|--:|")
    for half, chosen in halves.items():
        for kind, prefix in {"both": "", "read-only": "ro-", "read-write": "rw-"}.items():
            if group := [row for row in chosen if row.scenario.startswith(prefix)]:
                saved, high, worst = score(group)
                print(f"| {half} | {kind} | {len(group)} | {saved:.1%} | {high:.2%} | {worst:.2%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
