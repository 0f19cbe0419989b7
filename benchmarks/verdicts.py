"""The simulated tables of docs/statistics.md.

PYTHONPATH=scripts:checks python benchmarks/verdicts.py [CAMPAIGNS]
"""

import sys
from dataclasses import replace

from innobench.steady.detectable import detectable_difference
from support.releases import bisect_outcomes
from support.simulation import World, false_verdicts, gate_outcomes, points_shown_lower

WORLDS = {
    "9 points, 3 repeats": World(),
    "no noise shared within a start": World(shared=0),
    "nine tenths of it shared": World(shared=0.9),
    "8 thread levels of one start": World(tiers=1, levels=8, shared=0.8),
    "9 separate starts": World(tiers=9, levels=1),
    "heavy tails (t with 4 degrees of freedom)": World(heavy_tails=True),
    "one point twice as noisy": World(rough=2),
    "one point five times as noisy": World(rough=5),
    "4 contenders": World(contenders=4),
    "two campaigns, unpaired": World(paired=False),
    "`gate`": World(tiers=1, levels=2, repeats=20),
    "`--adaptive`, 3 to 6 repeats": World(cap=6),
    "`--adaptive`, 3 to 20 repeats": World(cap=20),
    "`--adaptive`, 3 to 10, one point five times as noisy": World(cap=10, rough=5),
}
REPEATS = (2, 3, 5, 10, 20)


def table(header, rows):
    print("|", " | ".join(header), "|\n|---|" + "--:|" * (len(header) - 1))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def gate_row(repeats, noise, count):
    world = World(tiers=1, levels=2, repeats=repeats, noise=noise, shared=1)
    lossy, same = gate_outcomes(world.campaigns(count, loss=0.1)), gate_outcomes(world.campaigns(count))
    shares = (lossy["failed"], lossy["passed"], same["passed"], same["undecided"], same["failed"])
    return [f"{repeats} repeats, {noise:.0%} noise", *(f"{share:.1%}" for share in shares)]


def detectable_row(world, count):
    """What `plan` prints, and in brackets how often simulated intervals at a point lay below 1."""
    cells = [f"{world.tiers * world.levels} points, {world.noise:.0%} noise"]
    for repeats in REPEATS:
        loss = detectable_difference(world.noise, repeats, world.tiers * world.levels, 2, tiers=world.tiers)
        seen = points_shown_lower(replace(world, repeats=repeats).campaigns(count, loss))
        cells.append(f"{loss:.0%} ({seen:.0%})")
    return cells


def bisect_row(name, count, **shape):
    found = bisect_outcomes(count, **shape)
    return [name, *(f"{found.count(kind) / count:.1%}" for kind in ("right", "wrong", "gradual", "noisy"))]


def main(count):
    table(
        ["Identical contenders", "Any false verdict"],
        ([name, f"{false_verdicts(world.campaigns(count)):.1%}"] for name, world in WORLDS.items()),
    )
    table(
        ["`gate`", "10% loss: exit 1", "10% loss: exit 0", "No loss: exit 0", "No loss: exit 3", "No loss: exit 1"],
        (gate_row(repeats, noise, count // 2) for repeats in (12, 20) for noise in (0.02, 0.05)),
    )
    shapes = [World(*shape, noise=noise) for shape in ((1, 2), (3, 3), (3, 8)) for noise in (0.02, 0.05, 0.1)]
    table(
        ["Campaign", *(f"{repeats} repeats" for repeats in REPEATS)],
        (detectable_row(world, count // 20) for world in shapes),
    )
    searches = {
        "one step of 20%, 2% noise": {"loss": 0.2, "noise": 0.02},
        "one step of 20%, 5% noise": {"loss": 0.2, "noise": 0.05},
        "one step of 10%, 5% noise": {"loss": 0.1, "noise": 0.05},
        "30% spread over all releases, 2% noise": {"loss": 0.3, "noise": 0.02, "gradual": True},
        "30% spread over all releases, 5% noise": {"loss": 0.3, "noise": 0.05, "gradual": True},
    }
    table(
        ["16 releases", "Right release", "Wrong release", "Gradual", "Noisy"],
        (bisect_row(name, count // 8, **shape) for name, shape in searches.items()),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
