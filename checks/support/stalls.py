"""The files of a cell that took turns, from a simulated thread that works, and now and then waits on a timer."""

import random
import statistics
from collections import Counter

from innobench.load.turns import round_ends
from support.synthetic import sysbench_log

SECONDS, TURN_MS = 4, 50
NOTHING = (0, 0, 0, {})


def stops_text(*, transactions, median_ms, of_threads=NOTHING, of_all=NOTHING, seconds=SECONDS):
    text = 'innobench: this run takes turns, so its figures are those under "Own clock" at the end.\n'
    text += sysbench_log(transactions, seconds=1, intervals=False)
    text += "Own clock, which stands still between turns:\n    transactions in each second: 1\n"
    text += f"    latencies (ms:count): {median_ms:.3f}:{transactions}\n"
    text += f"    seconds={seconds:.4f} avg_ms={median_ms:.3f} max_ms={median_ms:.3f}\nUnder way when a turn ended:\n"
    for name, (before, after, noise, stopped) in (("transactions", of_threads), ("silences", of_all)):
        text += f"    {name}, stopped once: ms_before={before:.3f} ms_after={after:.3f} ms_noise={noise:.3f}\n"
        buckets = "".join(f" {length}:{ms:.3f}" for length, ms in stopped.items())
        text += f"    {name}, stopped more often (at least ms long:ms stopped):{buckets}\n"
    return text


def system_csv(seconds, *, busy, idle):
    return f"time,server_cpu_s,cpu_idle_s,server_cpus\n0,0,0,2\n{seconds},{busy},{idle},2\n"


def simulated_files(work_ms, wait_ms, every, *, seed):
    """`flattery` is no file: it is the throughput in turns ÷ that of the same transactions alone."""
    draws = random.Random(seed)
    stops = [1000 * end for end in round_ends(SECONDS, TURN_MS / 1000, draws)]
    now = worked = alone = 0
    lengths, once, often = [], [], Counter()
    while now < stops[-1]:
        started, work = now, work_ms * draws.uniform(0.9, 1.1)
        left = wait_ms if len(lengths) % every == every - 1 else 0
        now, worked, alone = now + work, worked + work, alone + work + left
        for stop in (stop for stop in stops if stop > started + work):
            if now + left <= stop:
                break
            now, left = stop, max(left - (stop - now) - TURN_MS, 0)
        now += left
        lengths.append(now - started)
        if len(met := [stop for stop in stops if started < stop <= now]) == 1:
            once.append((met[0] - started, now - met[0]))
        elif met:
            often[2 ** int(now - started).bit_length() // 2] += TURN_MS * len(met)
    noise = sum((before - after) ** 2 for before, after in once) ** 0.5
    spans = sum(before for before, _ in once), sum(after for _, after in once), noise, often
    figures = {"transactions": len(lengths), "median_ms": statistics.median(lengths), "seconds": now / 1000}
    return {
        "sysbench.txt": stops_text(**figures, of_threads=spans, of_all=spans),
        "system.csv": system_csv(now / 1000, busy=worked / 1000, idle=(2 * now - worked) / 1000),
        "flattery": alone / now,
    }
