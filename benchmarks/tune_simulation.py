"""The simulated searches that docs/tune.md sums up.

PYTHONPATH=scripts:checks python benchmarks/tune_simulation.py [SEARCHES [MINUTES [FIRST_SEED]]]
"""

import sys
from statistics import fmean

from support.tuning_simulation import outcome, random_search, search, server

SERVERS = {
    "Nothing to gain": {},
    "One mistake, ×1.5": {"repairs": [1.5]},
    "Three mistakes, ×1.2 to ×2": {"repairs": [1.2, 1.5, 2]},
    "Three that hide each other": {"repairs": [1.5, 2, 3], "hiding": True},
    "An unexpected gain of ×3": {"guesses": [3]},
    "An unexpected gain of 30%": {"guesses": [1.3]},
    "A mistake, and gains of 10% and 5%": {"repairs": [1.5], "guesses": [1.1, 1.05]},
    "An unexpected gain of 10%": {"guesses": [1.1]},
}


def share(values):
    known = [value for value in values if value is not None]
    return f"{fmean(known):.1%}" if known else ""


def main(searches=200, minutes=15, first_seed=0):
    print("| Server | Gain claimed | Interval holds | Share reached | By random search | Idle changes |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, kind in SERVERS.items():
        ours, by_chance = [], []
        for seed in range(first_seed, first_seed + searches):
            ours.append(outcome(bench := server(seed, **kind), search(bench, 60 * minutes, seed)))
            by_chance.append(outcome(bench := server(seed, **kind), random_search(bench, 60 * minutes)))
        columns = [[getattr(result, key) for result in ours] for key in ("claimed", "covered", "reached")]
        shares = map(share, [*columns, [result.reached for result in by_chance]])
        print(f"| {name} | {' | '.join(shares)} | {fmean(result.idle_changes for result in ours):.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
