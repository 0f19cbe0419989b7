"""The forms that sysstat prints. The files were recorded side by side, for two seconds."""

import numpy as np
import pytest

from innobench.results.telemetry_tools import PARSERS, tool_that_printed
from support.foreign import printed

FORMS = ["iostat-x", "iostat-h", "iostat-xh", "iostat-x-human", "iostat-xs", "iostat-c", "iostat-json"]
FORMS += ["mpstat-A", "mpstat-json", "sar", "sar-ubdw"]


def read(form):
    return PARSERS[form.partition("-")[0]](printed(f"{form}.txt"))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_known_by_its_content_and_has_the_cpu(form):
    assert tool_that_printed(printed(f"{form}.txt")) == form.partition("-")[0]
    table = read(form)
    assert (len(table), table.host, table.cpus) == (2, "vm", 2)
    assert sum(values for name, values in table.columns.items() if "cpu_" in name) == pytest.approx(100, abs=0.3)


@pytest.mark.parametrize("form", ["iostat-h", "iostat-xh", "iostat-json"])
def test_units_and_split_tables_give_the_figures_of_plain_iostat(form):
    table = read(form)
    assert table.device == "vda"
    assert table.columns["disk_read_bytes_per_s"][1] == 384 * 1024
    assert table.columns["disk_write_bytes_per_s"][1] == pytest.approx(3308 * 1024, rel=0.02)
    assert form == "iostat-h" or table.columns["disk_busy_pct"][1] == pytest.approx(11.6, abs=0.5)


def test_the_tables_of_sar_are_joined_by_their_clock():
    columns = read("sar-ubdw").columns
    assert list(columns["context_switches_per_s"]) == [5208, 313]
    assert list(columns["disk_write_bytes_per_s"]) == [3308 * 1024, 8 * 1024]
    assert list(columns["disk_writes_per_s"]) == [1402, 3]


@pytest.mark.parametrize("form", FORMS)
def test_a_cut_at_any_line_gives_true_samples(form):
    lines, whole = printed(f"{form}.txt").splitlines(keepends=True), read(form).columns
    for length in range(len(lines)):
        for metric, values in PARSERS[form.partition("-")[0]]("".join(lines[:length])).columns.items():
            known = np.isfinite(values)
            assert list(values[known]) == list(whole[metric][: len(values)][known])
