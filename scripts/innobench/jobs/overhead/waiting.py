"""How long a user waits: for a campaign against what its plan promised, and for the quickest commands."""

import json
import statistics

from innobench.jobs.overhead.bench import SUITE, Bench
from innobench.jobs.overhead.table import Figure, Interval95, in_turn
from innobench.server.storage import Storage
from innobench.util.text import count

RUNS = 1
STARTS = 10


def estimate(bench: Bench) -> list[Figure]:
    suite = SUITE, "--size", bench.options.size
    plan = json.loads(bench.innobench("plan", *suite, "--json")[1])
    promised, taken = plan["estimate"]["seconds"], []
    for contender in plan["contenders"]:  # the plan does not count building
        bench.catalogue.build(bench.catalogue.resolve(contender["engine"]["id"]), bench.folder / "roots")
    for number in range(bench.options.pairs or RUNS):
        Storage(bench.folder).clean()
        taken.append(bench.innobench("run", *suite, "--out", bench.folder / f"campaign-{number}")[0])
    basis = (
        f"{len(taken)} × `run {' '.join(suite)}` with no snapshot: {promised:.0f} s and {statistics.fmean(taken):.0f} s"
    )
    ratio = Interval95.of([promised / seconds for seconds in taken])
    return [Figure("The plan's estimate ÷ the real time", ratio, basis, least=0.8, most=1.2)]


def startup(bench: Bench) -> list[Figure]:
    seconds: dict[str, list[float]] = {"--help": [], "engines": []}
    for number in range(1 + (bench.options.pairs or STARTS)):
        for command in in_turn("--help", "engines", number):
            seconds[command].append(bench.innobench(command)[0])
    return [
        Figure(f"`innobench {command}`", Interval95.of(taken), count(len(taken), "run"), most=0.5, form="{:.2f} s")
        for command, (_from_a_cold_cache, *taken) in seconds.items()
    ]
