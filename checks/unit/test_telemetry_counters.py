import csv
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.server.telemetry import kernel, usage
from innobench.server.telemetry.series import CounterFile
from innobench.server.telemetry.summary import without_foreign_sections
from support.polling import eventually

DISKSTATS = b"""\
   8       0 sda 10 1 800 5 20 2 1600 7 0 2500 12 0 0 0 0 0 0
   8       1 sda1 1 0 8 0 2 0 16 0 0 30 0
 259       0 nvme0n1 3 0 24 0 4 0 32 0 0 40 0 0 0 0 0
"""
MOUNTS = b"""\
22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw
23 22 0:35 /@data /my\\040data rw - btrfs /dev/nvme0n1 rw
24 22 0:36 / /tmp rw - tmpfs tmpfs rw
"""
NET = b"""\
Inter-|   Receive                                                |  Transmit
 face |bytes    packets errs drop fifo frame compressed multicast|bytes    packets errs drop fifo colls carrier
    lo:     100       1    0    0    0     0          0         0      100       1    0    0    0     0 0 0
  eth0:12345678901    1    0    0    0     0          0         0       20       1    0    0    0     0 0 0
 bond0:12345678901    1    0    0    0     0          0         0       20       1    0    0    0     0 0 0
"""


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@given(st.lists(st.integers(0, 2**50), min_size=10, max_size=10))
def test_cpu_states_add_up_with_guest_time_counted_once(ticks):
    stat = f"cpu  {' '.join(map(str, ticks))}\ncpu0 1 1 1 1 1 1 1 1 0 0\nintr 77 1 2\nctxt 99\nsoftirq 5 1\n"
    counters = kernel.cpu(stat.encode())
    assert (counters.pop("interrupts"), counters.pop("context_switches")) == (77, 99)
    assert sum(counters.values()) * os.sysconf("SC_CLK_TCK") == pytest.approx(sum(ticks[:8]))


def test_disk_network_and_paging_are_in_bytes():
    assert kernel.disk(DISKSTATS, "sda") == {
        "disk_reads": 10,
        "disk_writes": 20,
        "disk_read_bytes": 800 * 512,
        "disk_write_bytes": 1600 * 512,
        "disk_busy_s": 2.5,
    }
    assert kernel.network(NET, frozenset({"lo", "bond0"})) == {"net_rx_bytes": 12345679001, "net_tx_bytes": 120}
    assert kernel.paging(b"pgpgin 2\npgpgout_x 9\npswpout 3\n") == {
        "page_in_bytes": 2048,
        "swap_out_bytes": 3 * kernel.PAGE,
    }


def test_what_a_sandbox_hides_is_unknown_and_not_zero(tmp_path):
    nothing = kernel.read(tmp_path / "absent")
    assert kernel.cpu(nothing) == kernel.paging(nothing) == kernel.disk(nothing, "sda") == {}
    assert kernel.network(nothing, frozenset({"lo"})) == {}


@pytest.mark.parametrize(("number", "name"), [((8, 1), "sda1"), ((0, 35), "nvme0n1"), ((0, 36), None), ((0, 99), None)])
def test_the_data_directorys_device_is_found(number, name):
    assert kernel.device_name(os.makedev(*number), DISKSTATS, MOUNTS) == name


def test_a_client_that_ends_between_samples_keeps_all_of_its_cpu_time():
    burn = "import time\ninput()\nbegan = time.process_time()\nwhile time.process_time() < began + 0.2: pass"
    with subprocess.Popen([sys.executable, "-S", "-c", burn], stdin=subprocess.PIPE) as process:
        client = usage.ClientUsage(process.pid)
        before = client.sample()
        process.communicate(b"\n")
    after = client.sample()
    assert after["client_cpu_s"] >= before["client_cpu_s"] + 0.19
    assert after["client_cpus"] == len(os.sched_getaffinity(0))
    assert client.sample() == after
    assert usage.server(process.pid) == {}


def test_the_shortest_series_has_a_first_and_a_last_row(tmp_path):
    counts = iter(range(2**60, 2**61))
    series = CounterFile(tmp_path / "s.csv", lambda: {"a": next(counts), "c": 0.25}, ("a", "b", "c"))
    assert series.close(60)
    first, *_, last = rows(series.path)
    assert (first["a"], first["b"], first["c"]) == (str(2**60), "", "0.2500")
    assert int(last["a"]) > int(first["a"])


def test_a_sample_that_hangs_is_given_up_and_never_written(tmp_path):
    release, answered = threading.Event(), []

    def sample():
        if answered:
            release.wait()
        answered.append(1)
        return {"a": 1}

    series = CounterFile(tmp_path / "s.csv", sample)
    assert not series.close(0.05)
    release.set()
    eventually(lambda: series.close(1))
    assert len(rows(series.path)) == 1


def test_a_sample_that_fails_is_kept_as_the_error(tmp_path):
    divisors = iter([1, 0])
    series = CounterFile(tmp_path / "s.csv", lambda: {"a": 1 / next(divisors)})
    series.close(60)
    assert isinstance(series.error, ZeroDivisionError)


def test_the_summary_quotes_nothing_from_other_servers():
    text = without_foreign_sections(
        "# Instances ####\n  3306 /var/lib/foreign\n# InnoDB ####\nkept\n"
        "# Configuration File ####\n[client]\npassword = foreign\n# The End ####\nalso kept\n"
    )
    assert "foreign" not in text
    assert "# InnoDB ####\nkept\n# Configuration File" in text
    assert text.endswith("also kept\n")
