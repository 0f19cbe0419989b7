import math
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.analysis import raw
from innobench.model.host import Link
from innobench.results.telemetry import parse_counters
from innobench.results.telemetry_tools import PARSERS, parse_dstat, parse_iostat, parse_mpstat, parse_vmstat
from support import foreign
from support.foreign import printed
from support.synthetic import BEGAN, Measured, counters, sysbench_log, write_campaign

MIDNIGHT = datetime(2026, 3, 15, tzinfo=UTC).timestamp()
MPSTAT = """Linux 6.1.0 (db1) \t2026-03-14 \t_x86_64_\t(2 CPU)

11:59:58 PM  CPU    %usr   %nice    %sys %iowait    %irq   %soft  %steal  %guest  %gnice   %idle
11:59:59 PM  all   10,00    1,00    5,00    2,00    0,50    0,50    1,00    0,00    0,00   80,00
11:59:59 PM    0   99,00    0,00    1,00    0,00    0,00    0,00    0,00    0,00    0,00    0,00
12:00:00 AM  all   20,00    0,00    5,00    0,00    0,00    0,00    0,00    0,00    0,00   75,00
Average:     all   15,00    0,50    5,00    1,00    0,25    0,25    0,50    0,00    0,00   77,50
"""
DSTAT = """You did not select any stats, using -cdngy by default.
----system---- ----total-usage---- --dsk/sda-- -dsk/total- -net/total- ---system--
     time     |usr sys idl wai stl| read  writ| read  writ| recv  send| int   csw
14-03 23:59:59|                   |           |           |           |
15-03 00:00:00|\x1b[1;31m  5\x1b[0;0m   3  40  52   0|   1k    0 | 232M 1.5k|2317B   10k|  76k  344k
"""
SAMPLES = {"iostat": foreign.iostat(2), "vmstat": foreign.vmstat(2), "mpstat": MPSTAT, "dstat": DSTAT}


def last(table):
    return {metric: values[-1] for metric, values in table.columns.items()}


@pytest.mark.parametrize(
    "report",
    [
        "Device r/s rMB/s w/s wMB/s aqu-sz %util\nsda 8.00 2.00 1.00 1.00 0.10 5.00\n",
        "Device: rrqm/s wrqm/s r/s w/s rkB/s wkB/s avgqu-sz %util\nsda 0,00 0,00 8,00 1,00 2048,00 1024,00 0,1 5,00\n",
        "Device: r/s w/s rsec/s wsec/s\ncciss/c0d0p1\n      8.00 1.00 4096.00 2048.00\n",
        "Device tps kB_read/s kB_wrtn/s kB_read kB_wrtn\r\nsda 9.00 2048.00 1024.00 2048 1024\r\n",
        "r/s rkB/s w/s wkB/s Device\n8.00 2048.00 1.00 1024.00 vg-data\n",
    ],
)
def test_iostat_layouts_give_the_same_bytes(report):
    table = parse_iostat(report * 2)
    assert len(table) == 2
    assert (last(table)["disk_read_bytes_per_s"], last(table)["disk_write_bytes_per_s"]) == (2 * 2**20, 2**20)


def test_iostat_follows_the_busiest_device_with_its_stamps_and_cpu():
    report = "2026-03-15T01:00:0{}+0100\navg-cpu: %user %idle\n 30.00 70.00\n\nDevice r/s rkB/s\n{}\n"
    devices = ["sda 1.00 4.00\nsdb 9.00 90.00", "sda 1.00 4.00", ""]
    table = parse_iostat("".join(report.format(second, rows) for second, rows in enumerate(devices)))
    assert (table.device, list(table.columns["disk_reads_per_s"])) == ("sdb", [9, 0, 0])
    assert (table.times[0], last(table)["cpu_user_pct"]) == (MIDNIGHT, 30)


def test_vmstat_by_column_name_with_stamps():
    table = parse_vmstat(
        " r b inact active bi cs us sy id wa st gu UTC\n 1 0 5 5 2 70 10 5 80 0 0 5 2026-03-15 00:00:01\n"
    )
    assert table.times == [MIDNIGHT + 1]
    assert (
        last(table).items() >= {"disk_read_bytes_per_s": 2048, "context_switches_per_s": 70, "cpu_user_pct": 15}.items()
    )


def test_mpstat_crosses_midnight_and_skips_single_cpus_and_averages():
    table = parse_mpstat(MPSTAT)
    assert (table.times, table.cpus, table.host) == ([MIDNIGHT - 1, MIDNIGHT], 2, "db1")
    assert (list(table.columns["cpu_user_pct"]), list(table.columns["cpu_system_pct"])) == ([11, 20], [6, 5])


def test_dstat_suffixes_colours_and_totals():
    table = parse_dstat(DSTAT)
    assert table.times[1] - table.times[0] == 1
    assert math.isnan(table.columns["cpu_user_pct"][0])
    expected = {"cpu_user_pct": 5, "disk_read_bytes_per_s": 232 * 2**20, "context_switches_per_s": 344_000}
    assert last(table).items() >= expected.items()


def test_counters_become_rates_and_unknowns_stay_unknown():
    table = parse_counters("time,questions,threads_running,client_cpu_s\n0,0,1,\n2,10,3,1\n2.5,4,5,1.25\n3,9,9,1")
    assert table.widths == [2, 0.5]
    assert list(table.columns["threads_running"]) == [3, 5]
    assert [str(value) for value in table.columns["questions_per_s"]] == ["5.0", "nan"]
    assert [str(value) for value in table.columns["client_cpu_cores"]] == ["nan", "0.5"]


@pytest.mark.parametrize("tool", SAMPLES)
def test_a_cut_at_any_byte_changes_no_sample(tool):
    text = SAMPLES[tool]
    whole = PARSERS[tool](text)
    for length in range(text.index("sda") + 80 if tool == "iostat" else 0, len(text)):
        for metric, values in PARSERS[tool](text[:length]).columns.items():
            assert str(values) == str(whole.columns[metric][: len(values)])


@given(st.sampled_from([*PARSERS, "counters"]), st.integers(0, 600), st.text() | st.sampled_from(["nan", "\n\n", "|"]))
def test_any_text_gives_columns_of_one_length(tool, place, noise):
    text = printed("sar-ubdw.txt") if tool == "sar" else SAMPLES.get(tool) or counters(questions=5, cpu_idle_s=1)
    table = PARSERS.get(tool, parse_counters)(text[:place] + noise + text[place:])
    assert {len(values) for values in table.columns.values()} <= {len(table)}
    assert len(table.times) in (0, len(table))


@pytest.mark.parametrize(("before", "after"), [(0, 0), (25, 0), (0, 100)])
def test_imported_telemetry_loses_the_time_to_connect_or_what_outlasts_the_run(tmp_path, before, after):
    idle = foreign.vmstat(1, switches=0).splitlines(keepends=True)[-1]
    lines = foreign.vmstat(10, switches=3000).splitlines(keepends=True)
    files = {"a.log": sysbench_log(5), "a.vmstat": "".join([*lines[:3], idle * before, *lines[3:], idle * after])}
    campaign, _, _ = foreign.import_files(tmp_path, files, engine=["mysql-8.4.8"], tier=["2G"])
    assert list(raw.telemetry(campaign, campaign.cells[0]).server["context_switches_per_s"].values) == [3000] * 10


def test_telemetry_is_cut_to_the_run_on_the_servers_clock(tmp_path):
    busy = [0] * 5 + [100] * 10 + [0] * 5
    rows = "".join(f"{BEGAN + 60 - 5 + second},{sum(busy[:second])}\n" for second in range(21))
    cell = Measured("mysql-8.4.2", 10, scenario="rw-network", files={"system.csv": "time,disk_reads\n" + rows})
    link = Link(client="bench1", server="bench1", round_trip_ms=1, clock_offset_ms=60_000)
    campaign = write_campaign(tmp_path, [cell], links=[link])
    trace = raw.telemetry(campaign, campaign.cells[0]).server["disk_reads_per_s"]
    assert (list(trace.seconds), trace.mean) == (list(range(1, 11)), 100)
