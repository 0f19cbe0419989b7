"""Unlike runs are never pooled as repeats, and like ones always are."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.jobs.importer.shapes import Shape
from support.foreign import import_files, noted, printed, variables
from support.synthetic import sysbench_log

TOLD = {"engine": ["mysql-8.4.8"], "tier": ["2G"]}


def contenders_of(tmp_path, names, **hints):
    files = {name: sysbench_log(100 + number) for number, name in enumerate(names)}
    _, cells, _ = import_files(tmp_path, files, **TOLD | hints)
    return [label.removeprefix("mysql-8.4.8").strip() for label in cells.sort_values("tps")["contender"]]


@pytest.mark.parametrize(
    "names",
    [
        ["run1/thr4.txt", "run2/thr4.txt"],
        ["1/res.txt", "2/res.txt", "7/res.txt"],
        ["a.log", "b.log"],
        ["res_4_1.txt", "res_4_2.txt"],
        ["tuned_1.log", "tuned_2.log", "tuned_3.log"],
        ["2026-03-01_10-15-00/t4.log", "2026-03-02_09-00-12/t4.log", "20260303/t4.log"],
        ["sysbench.rw.4.res", "sysbench.rw.4.trial2.res"],
    ],
)
def test_numbers_and_dates_mark_repeats(tmp_path, names):
    assert contenders_of(tmp_path, names) == [""] * len(names)


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["nvme/run1/thr4.txt", "nvme/run2/thr4.txt", "sata/run1/thr4.txt"], ["nvme", "nvme", "sata"]),
        (["res_trx0_thr4.txt", "res_trx1_thr4.txt"], ["trx0", "trx1"]),
        (["sync_binlog_0.log", "sync_binlog_1000.log"], ["sync_binlog_0", "sync_binlog_1000"]),
        (["mysql/8.4.8/Tier2G_RW_4th.sysbench.txt", "mysql-thp/8.4.8/Tier2G_RW_4th.sysbench.txt"], ["", "thp"]),
        (["mysql/8.4.8/Tier2G_RW_4th.sysbench.txt", "mysql/8.4.8-pgo/Tier2G_RW_4th.sysbench.txt"], ["", "pgo"]),
    ],
)
def test_other_words_of_a_path_mark_contenders(tmp_path, names, labels):
    assert contenders_of(tmp_path, names) == labels


def test_a_label_joins_runs_that_only_their_paths_tell_apart(tmp_path):
    assert contenders_of(tmp_path, ["monday/t4.log", "tuesday/t4.log"], label=["ours"]) == ["ours", "ours"]


@pytest.mark.parametrize("label", [[], ["mysql-8.4.8"]])
@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("variables.txt", variables() + "server_uuid\t{1}\nsync_binlog\t{0}\n"),
        ("my.cnf", "[mysqld]\nsync-binlog={0}\nport={1}\n"),
    ],
)
def test_settings_that_differ_mark_contenders_whatever_the_label(tmp_path, file, text, label):
    files = {}
    for run, value in enumerate([0, 1, 1], 1):
        files |= {f"run{run}/res.txt": sysbench_log(run), f"run{run}/{file}": text.format(value, run)}
    _, cells, notes = import_files(tmp_path, files, label=label, **TOLD)
    assert cells[["contender", "repeat", "tps"]].to_numpy().tolist() == [
        ["mysql-8.4.8 sync_binlog=0", 1, 1],
        ["mysql-8.4.8 sync_binlog=1", 2, 2],
        ["mysql-8.4.8 sync_binlog=1", 3, 3],
    ]
    assert noted(notes, "run1/res.txt", "differ in sync_binlog")


def test_scripts_that_differ_are_workloads_also_within_one_file(tmp_path):
    other = sysbench_log(100).replace("read:      14000", "read:      3000")
    logs = sysbench_log(100) + other + other.replace("read:      3000", "read:      9000")
    _, cells, _ = import_files(tmp_path, {"all.log": logs}, **TOLD)
    assert list(cells["workload"]) == ["oltp_read_write", "unnamed-rw-20q-3r", "unnamed-rw-20q-9r"]


def test_scripts_of_one_statement_go_by_their_short_names(tmp_path):
    log = printed("sysbench-1.1-update.txt")
    _, cells, _ = import_files(tmp_path, {"update-index/2.log": log, "update_nonindex/2.log": log + "#"}, **TOLD)
    assert list(cells["workload"]) == ["oltp_update_index", "oltp_update_non_index"]
    assert set(cells["contender"]) == {"mysql-8.4.8"}


@given(st.floats(0, 50), st.floats(1, 50), st.floats(0, 1), st.integers(1, 10**9))
def test_retries_alone_never_make_another_workload(reads, others, retried, transactions):
    plain = Shape(reads, reads + others, 0, transactions)
    again = Shape(reads * (1 + retried), plain.statements * (1 + retried), retried, transactions)
    assert plain.is_like(again) and again.is_like(plain)
