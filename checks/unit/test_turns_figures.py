"""Stopped time is in no figure of a run that took turns."""

import math

from hypothesis import given
from hypothesis import strategies as st

from innobench.results import sysbench
from innobench.server.telemetry.pausable import Pausable
from support.synthetic import sysbench_log

LOG = (
    'innobench: this run takes turns, so its figures are those under "Own clock" at the end.\n'
    + sysbench_log(100, seconds=6, errors=1, intervals=False)
    + """Own clock, which stands still between turns:
    transactions in each second: 290 310
    latencies (ms:count): 10.090:580 41.104:20
    seconds=2.0000 avg_ms=13.333 max_ms=41.500
"""
)


def test_counts_are_those_of_sysbench_and_times_those_of_the_own_clock():
    for text in (LOG, LOG.replace("\n", "\r\n")):
        run = sysbench.parse(text)
        assert (run.transactions, run.seconds, run.tps, run.qps, run.errors_per_s) == (600, 2, 300, 6000, 3)
        assert (run.avg_ms, run.percentile(95), run.percentile(99), run.summary.max_ms) == (13.333, 10.09, 41.104, 41.5)
        assert list(run.series.tps) == [290, 310]
        assert all(map(math.isnan, [*run.series.qps, *run.series.latency_ms]))


def test_a_log_cut_anywhere_never_gives_the_wall_clocks_figures():
    for length in range(len(LOG)):
        run = sysbench.parse(LOG[:length])
        assert (run.tps, run.avg_ms, run.percentile(95)) == (None, None, None)


@given(st.lists(st.one_of(st.integers(0, 99), st.sampled_from(["pause", "resume"]))))
def test_a_counter_gains_only_what_it_gains_while_it_runs(steps):
    real, expected, running = {"reads": 5, "harness_rss_bytes": 5}, 5, True
    counters = Pausable(real.copy)
    for step in steps:
        if isinstance(step, str):
            getattr(counters, step)()
            running = step == "resume"
        else:
            real.update({name: value + step for name, value in real.items()})
            expected += step if running else 0
        assert counters.sample()["reads"] == expected
        assert counters.sample()["harness_rss_bytes"] == real["harness_rss_bytes"] or not running
