"""Imported runs are set against runs like them, and `compare` says where they are not alike."""

from itertools import product

import pytest

from innobench.analysis.compare.verdicts import compare
from support.foreign import import_files, noted, one_statement_log, variables
from support.synthetic import sysbench_log

OLD, NEW = ENGINES = "mysql-8.0.40", "mysql-8.4.3"


def runs(speeds):
    """Three logs for each pattern, which agree within 1%."""
    return {
        name.format(run): sysbench_log(tps + (run * place) % 5 + 5 * place, intervals=False) + f"# {name} {run}\n"
        for place, (name, tps) in enumerate(speeds.items(), 1)
        for run in (1, 2, 3)
    }


def compared(tmp_path, files, **hints):
    campaign, cells, _ = import_files(tmp_path, files, **{"tier": ["4G"]} | hints)
    comparison = compare(campaign)
    return cells, comparison, [point for point in comparison.points if point.metric == "tps"]


@pytest.mark.parametrize(("first", "second"), [("2026-03-01", "2026-03-02"), ("db1", "db2"), ("a", "b")])
def test_runs_are_paired_by_name_and_the_rest_is_named(tmp_path, first, second):
    speeds = {f"{OLD}/{first}": 1000, f"{OLD}/{second}": 2000, f"{NEW}/{second}": 2000}
    _, comparison, [point] = compared(tmp_path, runs({f"{name}/run{{}}.log": tps for name, tps in speeds.items()}))
    assert point.paired and point.ratio == pytest.approx(1, abs=0.01)
    [note] = comparison.notes
    assert "leave out 3 runs" in note and f"{OLD}/{first}/run1.log" in note


def test_a_lost_run_does_not_shift_the_others(tmp_path):
    files = runs({f"{OLD}/run{{}}.log": 1000, f"{NEW}/rep_0{{}}.log": 1000})
    del files[f"{NEW}/rep_01.log"]
    cells, _, _ = compared(tmp_path, files)
    assert list(cells["repeat"]) == [int(source[-5]) for source in cells["source"]]


@pytest.mark.parametrize("in_one_file", [False, True])
def test_runs_that_no_name_pairs_are_all_used(tmp_path, in_one_file):
    days = {f"{OLD}/2026-03-01": 1000, f"{OLD}/2026-03-02": 2000, f"{NEW}/2026-03-03": 2000}
    files = runs({f"{day}/run{{}}.log": tps for day, tps in days.items()})
    if in_one_file:
        files = {f"{engine}/all.log": "".join(files[name] for name in files if engine in name) for engine in ENGINES}
    _, comparison, [point] = compared(tmp_path, files)
    assert not point.paired and point.verdict == "inconclusive"
    assert "do not pair the runs" in comparison.notes[0]


@pytest.mark.parametrize("names", [("rw_1M_rows", "rw_100M_rows"), ("checkout", "report"), ("x/uniform", "x/pareto")])
def test_tests_with_other_names_are_not_compared(tmp_path, names):
    files = runs({f"{engine}/{name}.run{{}}.log": 1000 for engine, name in zip(ENGINES, names, strict=True)})
    cells, _, points = compared(tmp_path, files)
    assert cells["workload"].nunique() == 2 and not points


@pytest.mark.parametrize(
    ("old", "new", "labels"),
    [
        (f"{OLD}/hdd/", f"{NEW}/nvme/", [f"{OLD} hdd", f"{NEW} nvme"]),
        (f"{OLD}/db1/", f"{NEW}/db2/", [f"{OLD} db1", f"{NEW} db2"]),
        (f"{OLD}-jammy/", f"{NEW}-noble/", [f"{OLD} jammy", f"{NEW} noble"]),
        (f"{OLD}/", f"{NEW}/final.", [OLD, f"{NEW} final"]),
        (f"{OLD}/trx_commit_1/", f"{NEW}/trx_commit_2/", [f"{OLD} trx_commit_1", f"{NEW} trx_commit_2"]),
        (f"{OLD}/my80.rw.", f"{NEW}/my84.read_write.", [OLD, NEW]),
        ("x.castor_o2/", "x.pollux_o3/", [OLD, NEW]),
    ],
)
def test_other_words_stop_no_comparison(tmp_path, old, new, labels):
    files = runs({f"{old}run{{}}.log": 1000, f"{new}run{{}}.log": 1000})
    hints = {} if OLD in old else {"engine": [f"*castor*={OLD}", f"*pollux*={NEW}"]}
    _, _, [point] = compared(tmp_path, files, **hints)
    assert [point.baseline_label, point.contender_label] == labels and point.paired


def test_numbered_folders_with_repeats_of_their_own_are_workloads(tmp_path):
    speeds = {f"{engine}/tables{n}/run{{}}.log": 1000 + 500 * n for engine, n in product(ENGINES, (1, 2, 3))}
    _, _, points = compared(tmp_path, runs(speeds))
    assert {(point.point.workload, point.repeats) for point in points} == {(f"tables{n}", 3) for n in (1, 2, 3)}


def test_each_difference_stands_once_beside_the_answer(tmp_path):
    files = {}
    sides = [(OLD, 10, 60, "Special", 2048, 8), (NEW, 99, 1800, "Uniform", 1536, 1)]
    for (engine, rows, seconds, draw, pool, instances), threads in product(sides, (1, 4)):
        log = sysbench_log(rows, threads=threads, seconds=seconds, intervals=False)
        log = log.replace("Threads started", f"Using {draw} distribution\nThreads started")
        files[f"{engine}/pool-1500M/thr{threads}.log"] = f"sysbench oltp_read_write --table-size={rows} run\n{log}"
        files[f"{engine}/pool-1500M/vars.txt"] = variables(
            engine[6:], pool=pool << 20, innodb_buffer_pool_instances=instances
        )
    campaign, _, notes = import_files(tmp_path, files)
    cautions = compare(campaign).cautions
    pairs = [("--table-size=10", "--table-size=99"), ("60 s", "1,800 s"), ("2G", "1536M")]
    for old, new in [*pairs, ("Special distribution", "Uniform distribution")]:
        assert sum(f"{new} for {NEW}; {old} for {OLD}." in caution for caution in cautions) == 1
    assert noted(notes, OLD, "other runs like it 1800 s") and noted(notes, NEW, "rounded 1500M up")


def test_like_runs_get_no_note(tmp_path):
    files = {
        f"{engine}/run{run}.log": one_statement_log(100 + number, command=f"cart.lua --tables=8 --mysql-port={number}")
        for number, (engine, run) in enumerate(product(ENGINES, (1, 2)))
    }
    assert compared(tmp_path, files)[1].notes == []
