import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.results import sysbench
from innobench.results.sysbench_intervals import Interval, parse_interval
from support.foreign import printed
from support.synthetic import sysbench_log

LOG = sysbench_log([100, 0, 200], threads=8, errors=0.5)
HISTOGRAM = """Latency histogram (values are in milliseconds)
       value  ------------- distribution ------------- count
       1.007 |**************************************** 90
       2.034 |****                                     9
      30.815 |                                         1

"""


def intervals(run):
    rows = zip(*vars(run.series).values(), strict=True)
    return [Interval(*(None if math.isnan(value) else value for value in row)) for row in rows]


def test_summary_and_intervals():
    run = sysbench.parse(LOG)
    assert (run.version, run.threads, run.writes, run.interval_percentile) == ("1.0.20", 8, True, 95)
    assert (run.tps, run.qps, run.errors_per_s, run.seconds, run.transactions) == (100, 2000, 0.5, 3, 300)
    assert (run.summary.reads, run.summary.writes) == (4200, 1200)
    assert intervals(run)[0] == Interval(1, 8, 100, 2000, 160, 0.5)


def test_a_second_without_transactions_has_no_latency():
    assert [interval.latency_ms for interval in intervals(sysbench.parse(LOG))] == [160, None, 80]


def test_one_percentile_never_stands_in_for_another():
    run = sysbench.parse(sysbench_log(100, percentile=99))
    assert (run.percentile(99), run.percentile(95)) == (80, None)


def test_every_percentile_comes_from_a_whole_histogram():
    text = sysbench_log(100, percentile=99).replace("SQL statistics:", HISTOGRAM + "SQL statistics:")
    run = sysbench.parse(text)
    assert [run.percentile(percent) for percent in (50, 90, 95, 100)] == [1.007, 1.007, 2.034, 30.815]
    assert sysbench.parse(text[: text.index("30.815")]).percentile(95) is None


def test_intervals_stand_in_for_an_absent_summary_by_their_length():
    lines = [line for line in sysbench_log([100, 7, 7, 200]).splitlines() if line.startswith(("[ 1s", "[ 4s"))]
    run = sysbench.parse("\n".join(lines))
    assert (run.summary, run.tps, run.seconds, run.transactions, run.threads) == (None, 175, 4, 700, 4)


def test_the_layout_of_sysbench_1_1():
    text = (
        LOG.replace("1.0.20", "1.1.0-df89d34")
        .replace("General statistics:\n    total time:", "Throughput:\n  events/s (eps): 100.0000\n  time elapsed:")
        .replace("95th", "95.00th")
        .replace(" err/s:", " lat (ms,99.00%): 999.00 err/s:")
    )
    run = sysbench.parse(text)
    assert (run.version, run.seconds, run.percentile(95)) == ("1.1.0-df89d34", 3, 160)
    assert intervals(run) == intervals(sysbench.parse(LOG))


def test_a_full_queue_is_told_from_other_fatal_lines():
    run = sysbench.parse("Target transaction rate: 500/sec\nFATAL: The event queue is full. This means...\n")
    assert (run.rate, run.queue_full, run.tps) == (500, True, None)
    assert not sysbench.parse("FATAL: error 2013\nFATAL: error 2013\n").queue_full
    assert sysbench.parse("FATAL: error 2013\nFATAL: error 2013\n").fatal == ("FATAL: error 2013",)


def test_transaction_types():
    run = sysbench.parse(LOG + "transaction type pay: count=12 p95_ms=4.5\ntransaction type cut: count=1")
    assert run.types == {"pay": {"count": 12, "p95_ms": 4.5}}


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=20), st.sampled_from(["\n", "\r\n"]))
def test_any_series_is_read_back(series, ending):
    text = sysbench_log(series).replace("\n", ending)
    run = sysbench.parse(text)
    assert list(run.series.tps) == series
    assert run.tps == pytest.approx(sum(series) / len(series), abs=0.006)
    assert list(filter(None, map(parse_interval, text.splitlines()))) == intervals(run)


def test_a_cut_at_any_byte_gives_true_figures_or_none():
    text = sysbench_log([123.45, 678.91], threads=128)
    whole = sysbench.parse(text)
    for length in range(len(text)):
        run = sysbench.parse(text[:length])
        assert intervals(run) == intervals(whole)[: len(run.series)]
        assert run.threads in (None, 128)
        assert run.percentile(95) in (None, whole.percentile(95))
        assert run.summary is None or run.tps == whole.tps


@given(st.text(), st.integers(0, len(LOG)))
def test_any_text_parses(noise, place):
    run = sysbench.parse(LOG[:place] + noise + LOG[place:])
    assert len(intervals(run)) in (2, 3)


@given(st.lists(st.integers(1, 999), min_size=1, max_size=4))
def test_appended_runs_are_split_without_loss(figures):
    logs = [sysbench_log(tps, seconds=2) for tps in figures]
    assert sysbench.split("".join(logs)) == logs


@pytest.mark.parametrize("name", ["0.5", "1.1", "1.1-csv", "1.1-json", "1.1-csv-total", "1.1-json-total"])
def test_every_form_that_sysbench_prints(name):
    text = printed(f"sysbench-{name}.txt")
    run = sysbench.parse(text)
    assert (run.threads, run.writes, list(run.series.second)[:2]) == (2, True, [1, 2])
    assert run.tps == pytest.approx(run.series.mean(run.series.tps), rel=0.1)
    assert run.qps == pytest.approx(20 * run.tps, rel=0.01)
    assert run.interval_percentile == (None if "total" in name else 95)
    for length in range(len(text)):
        cut = sysbench.parse(text[:length])
        assert list(cut.series.tps) == list(run.series.tps)[: len(cut.series)]
        assert cut.summary is None or cut.tps == run.tps


def test_the_figures_of_sysbench_0_5_and_of_its_older_lines():
    text = printed("sysbench-0.5.txt")
    run = sysbench.parse(text)
    assert (run.version, run.tps, run.qps, run.percentile(95), run.avg_ms) == ("0.5", 436.33, 8726.64, 6.81, 4.58)
    older = sysbench.parse(
        "[  10s] threads: 64, tps: 9.50, reads/s: 133.00, writes/s: 0.00 response time: 1.25ms (99%)"
    )
    assert (intervals(older), older.interval_percentile) == ([Interval(10, 64, 9.5, None, 1.25, None)], 99)
    assert older.writes is False
