import math
import re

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


_RATES = "tps: 9.50, reads/s: 133.00, writes/s: 38.00"
_QUERIES = "tps: 9.50 qps: 190.00 (r/w/o: 133.00/38.00/19.00)"


@pytest.mark.parametrize(
    ("line", "qps", "latency", "errors"),
    [
        ("threads: 8, tps: 9.50", None, None, None),
        (f"threads: 8, {_RATES}", None, None, None),
        (f"threads: 8, {_RATES} response time: 12.25ms (95%), 20.00ms (99%)", None, 12.25, None),
        (f"threads: 8, {_RATES}, response time: 12250.00us (95%), errors: 0.50, reconnects:  0.00", None, 12.25, 0.5),
        (f"threads: 8, {_RATES}, response time: 12250µs (95%)", None, 12.25, None),
        (f"threads: 8, {_RATES}, response time: 0.01225s (95%)", None, 12.25, None),
        (
            f"Intermediate results: 8 threads, {_RATES} response time: 12.250000ms (95%), min: 1.000000ms",
            None,
            12.25,
            None,
        ),
        (f"threads: 8 {_QUERIES} latency: 12.25ms (95%) errors/s: 0.50 reconnects/s: 0.00", 190, 12.25, 0.5),
        (f"threads: 8 {_QUERIES} latency (ms,95%): 12.25 errors/s 0.50 reconnects/s: 0.00", 190, 12.25, 0.5),
        (f"thds: 8 {_QUERIES} lat (us,95%): 12250.00 err/s: 0.50 reconn/s: 0.00", 190, 12.25, 0.5),
    ],
    ids=range(10),
)
def test_the_interval_lines_of_every_release_and_in_any_unit(line, qps, latency, errors):
    text = f"[  10s] {line}\n"
    run = sysbench.parse(text)
    assert intervals(run) == [Interval(10, 8, 9.5, qps, latency, errors)]
    assert (run.interval_percentile, run.writes) == (latency and 95, True if "38.00" in line else None)
    for length in range(len(text)):
        assert [row[:5] for row in intervals(sysbench.parse(text[:length]))] in ([], [intervals(run)[0][:5]])


@pytest.mark.parametrize(("unit", "scale"), [("us", 1000), ("s", 0.001)])
def test_a_summary_in_another_unit_is_read_in_milliseconds(unit, scale):
    usual = printed("sysbench-0.5.txt")
    text = re.sub(r"([\d.]+)ms", lambda found: f"{float(found[1]) * scale:.5f}{unit}", usual)
    assert sysbench.parse(text).summary == sysbench.parse(usual).summary
    assert sysbench.parse(text[: text.index(f"{unit}\n", text.index("avg:"))]).avg_ms is None
