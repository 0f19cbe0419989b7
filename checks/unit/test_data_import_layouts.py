"""Where the importer places runs, and when it asks instead."""

import pytest

from innobench.analysis import raw
from innobench.util.errors import InputError
from innobench.util.units import GIB
from support.command import innobench
from support.foreign import import_files, import_source, iostat, noted, printed, variables, vmstat, write_files
from support.synthetic import sysbench_log

TOLD = {"engine": ["mysql-8.4.8"], "tier": ["2G"]}
TREES = {
    "benchmark_logs": "rw-local",
    "benchmark_logs_read_only": "ro-local",
    "benchmark_remote_logs": "rw-network",
    "benchmark_remote_logs_read_only": "ro-network",
}
REMOTE = "benchmark_remote_logs/mysql/8.4.8/Tier2G"


def test_perconas_four_trees(tmp_path):
    files = {
        f"{tree}/percona-server/8.4.7-7/Tier12G_RW_4th.sysbench.txt": sysbench_log(100 + n, writes=scenario[1] == "w")
        for n, (tree, scenario) in enumerate(TREES.items())
    }
    _, cells, _ = import_files(tmp_path, files)
    assert dict(zip(cells["scenario"], cells["tps"], strict=True)) == dict(
        zip(TREES.values(), range(100, 104), strict=True)
    )
    assert set(cells["workload"][cells["scenario"].str.startswith("ro")]) == {"oltp_read_only"}
    assert set(zip(cells["engine"], cells["buffer_pool_bytes"], strict=True)) == {("percona-8.4.7-7", 12 * GIB)}


@pytest.mark.parametrize("depth", range(4))
def test_a_tree_can_be_entered_at_any_depth(tmp_path, depth):
    name = "benchmark_remote_logs/mariadb/11.4.10-MariaDB-ubu2404/Tier2G_RW_4th.sysbench.txt"
    source = write_files(tmp_path, {name: sysbench_log(5)}).joinpath(*name.split("/")[: depth + 1])
    _, cells, _ = import_source(source, tmp_path / "out")
    assert cells[["scenario", "contender", "tier"]].to_numpy().tolist() == [["rw-network", "mariadb-11.4.10", "2G"]]


@pytest.mark.parametrize(
    ("server", "client"),
    [(".iostat.txt", ".client.iostat.txt"), ("_server.iostat.txt", ".iostat.txt"), (".iostat-remote", ".iostat-local")],
)
def test_telemetry_of_both_sides(tmp_path, server, client):
    files = {".sysbench.txt": sysbench_log(5), server: iostat(reads=64), client: iostat(reads=1, host="loadgen")}
    campaign, cells, _ = import_files(tmp_path, {f"{REMOTE}_RW_4th{end}": text for end, text in files.items()})
    telemetry = raw.telemetry(campaign, campaign.cells[0])
    assert (telemetry.server["disk_reads_per_s"].mean, telemetry.client["disk_reads_per_s"].mean) == (64, 1)
    assert (cells["host"][0], cells["client_host"][0]) == ("db1", "loadgen")


@pytest.mark.parametrize(("host", "side"), [("db1.example.org", "server"), ("loadgen", "client")])
def test_unmarked_telemetry_goes_to_the_host_that_it_names(tmp_path, host, side):
    files = {"sysbench": sysbench_log(5), "iostat": iostat(host=host), "vmstat": vmstat()}
    files = {f"{REMOTE}_RW_4th.{tool}.txt": text for tool, text in files.items()}
    campaign, _, _ = import_files(tmp_path, {**files, f"{REMOTE}.vars.txt": variables()})
    assert {trace.side for trace in raw.traces(campaign, campaign.cells[0], bool)} == {side}


def test_each_tier_gets_its_own_server_files(tmp_path):
    files = {}
    for tier in (2, 12):
        stem = f"benchmark_logs/mysql/8.4/Tier{tier}G"
        files |= {f"{stem}_RW_4th.sysbench.txt": sysbench_log(tier), f"{stem}.vars.txt": variables(pool=tier * GIB)}
        files |= {f"{stem}.cnf.txt": f"[mysqld]\nback_log = {tier}\n", f"{stem}.status.txt": "Questions\t3\n"}
    campaign, cells, _ = import_files(tmp_path, files)
    assert list(cells["version"]) == ["8.4.8", "8.4.8"]
    for cell in campaign.cells:
        start = campaign.starts[cell.start]
        assert campaign.text(start, "my.cnf") == f"[mysqld]\nback_log = {cell.buffer_pool_bytes // GIB}\n"
        assert campaign.table(start, "status-before.txt") == {"questions": "3"}


@pytest.mark.parametrize("layout", ["{}\t{}\r\n", "| {}   | {}  |\n", "{}    {} \n", '"{}","{}"\n', "{};{};\n"])
def test_a_plain_folder_is_told_by_its_variables_in_any_layout(tmp_path, layout):
    rows = (line.split("\t") for line in variables("10.11.16-MariaDB-log", "mariadb").splitlines())
    table = "+--+\n" + "".join(layout.format(*row) for row in [("Variable_name", "Value"), *rows])
    campaign, cells, _ = import_files(tmp_path, {"out.txt": sysbench_log(9, writes=False), "variables.txt": table})
    assert campaign.table(*campaign.starts.values(), "variables.txt")["innodb_buffer_pool_size"] == str(2 * GIB)
    expected = ["ro-local", "oltp_read_only", "mariadb-10.11.16", "2G", "db1"]
    assert cells[["scenario", "workload", "engine", "tier", "host"]].to_numpy().tolist() == [expected]


@pytest.mark.parametrize(
    ("name", "given", "asked"),
    [
        ("a.log", {}, ["--engine", "--tier"]),
        ("mysql/2G/a.log", {}, ["--engine", "--tier"]),
        ("mysql-8.4.8/a.log", {}, ["--tier"]),
        ("mysql-8.4-vs-mariadb/mariadb/bp2G.log", {}, ["--engine"]),
        ("a.log", {"tier": ["2G"]}, ["--engine"]),
    ],
)
def test_what_cannot_be_told_is_asked_for_and_nothing_is_written(tmp_path, name, given, asked):
    with pytest.raises(InputError, match=name) as refusal:
        import_files(tmp_path, {name: sysbench_log(9)}, **given)
    assert [option for option in ("--engine", "--tier") if option in str(refusal.value)] == asked
    assert [path.name for path in tmp_path.iterdir()] == ["logs"]


def test_one_stray_log_costs_no_other_but_is_a_finding(tmp_path):
    source = write_files(tmp_path / "logs", {"mysql-8.4.8/pool-2G.log": sysbench_log(9), "x.log": sysbench_log(8)})
    done = innobench("import", source, "--out", tmp_path / "out", "--tier", "2 GiB", expect=1)
    assert "the engine of x.log cannot be told" in done.stderr
    assert (done.stdout, len(list((tmp_path / "out" / "cells").iterdir()))) == (f"{tmp_path / 'out'}\n", 1)


def test_patterns_labels_and_repeats(tmp_path):
    names = ["old/run2.log", "old/run10.log", "new/run1.log", "tuned/run1.log", "junk/run1.log"]
    files = {name: sysbench_log(100 + n) for n, name in enumerate(names)}
    engines = ["old/*=MySQL 8.0.45", "mysql-8.4.8"]
    _, cells, _ = import_files(tmp_path, files, engine=engines, tier=["2G"], label=["tuned=Tuned"], exclude=["junk"])
    assert cells[["contender", "repeat", "tps"]].to_numpy().tolist() == [
        ["Tuned", 1, 103],
        ["mysql-8.0.45", 2, 100],
        ["mysql-8.0.45", 3, 101],
        ["mysql-8.4.8", 1, 102],
    ]


def test_an_unknown_script_is_not_given_a_name(tmp_path):
    log = sysbench_log(100).replace("read:      14000", "read:      3000")
    _, cells, notes = import_files(tmp_path, {"a.log": log, "tpcc.log": log + "#"}, network=True, **TOLD)
    assert cells[["scenario", "workload"]].to_numpy().tolist() == [["rw-network", "tpcc"], ["rw-network", "unnamed-rw"]]
    assert noted(notes, "a.log", "--workload")


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        ({"engine": ["postgres-16.1"]}, "not a family and a version"),
        ({"engine": ["mysql-8.4.8", "mysql-8.0.45"]}, "several values"),
        ({"engine": ["nope=mysql-8.4.8"]}, "no file matches 'nope'"),
        ({"label": ["sync_binlog=1"]}, "equals sign of its own"),
        ({"tier": ["12"]}, "with its unit"),
        ({"label": ["a\nb"]}, "printable"),
        ({"engine": ["a.log=mysql-8.0.45", "mysql-8.4.8"], "label": ["x"]}, "join different engines"),
    ],
)
def test_bad_options(tmp_path, hints, message):
    with pytest.raises(InputError, match=message):
        import_files(tmp_path, {"a.log": sysbench_log(1), "b.log": sysbench_log(2)}, **{**TOLD, **hints})


def test_a_log_that_is_alone_in_its_folder_has_all_its_files(tmp_path):
    files = {
        "result.txt": sysbench_log(9, threads=8),
        "cpu.out": vmstat(),
        "server8.cnf": "[mysqld]\ninnodb-buffer-pool-size=2G\n",
    }
    files = {f"mysql-8.0.11/thr8/{name}": text for name, text in files.items()}
    files |= {"mysql-8.0.11/thr16/result.txt": "", "mysql-8.0.11/variables.txt": variables("8.0.11")}
    campaign, cells, notes = import_files(tmp_path, files)
    assert sorted(cells[["tier", "threads", "status"]].to_numpy().tolist()) == [["2G", 8, "ok"], ["2G", 16, "failed"]]
    cell = next(cell for cell in campaign.cells if cell.threads == 8)
    assert raw.telemetry(campaign, cell).server["cpu_user_pct"].mean == 20
    assert "buffer-pool" in campaign.text(campaign.starts[cell.start], "my.cnf")
    assert not [note for note in notes if "left out" in note]


def test_telemetry_goes_to_the_log_with_its_numbers(tmp_path):
    files = {f"res_thr{n}.txt": sysbench_log(n, threads=n) for n in (8, 16)}
    files |= {f"vmstat{n}.out": vmstat(user=n) for n in (8, 16, 32)}
    campaign, _, notes = import_files(tmp_path, files, **TOLD)
    assert all(raw.telemetry(campaign, cell).server["cpu_user_pct"].mean == cell.threads for cell in campaign.cells)
    assert noted(notes, "vmstat32.out", "belongs to no imported run")


def test_samples_with_no_clock_are_spread_over_the_run_if_their_number_fits(tmp_path):
    campaign, _, notes = import_files(tmp_path, {"a.log": sysbench_log(9, seconds=60), "a.vmstat": vmstat(12)}, **TOLD)
    assert list(raw.telemetry(campaign, campaign.cells[0]).server["cpu_user_pct"].seconds) == list(range(5, 61, 5))
    assert noted(notes, "a.vmstat", "every 5 s")


@pytest.mark.parametrize("name", ["pt-summary.txt", "hardware", "README.md"])
def test_hardware_comes_from_pt_summary(tmp_path, name):
    files = {"logs/a.log": sysbench_log(9), name: "Our host:\n```\n" + printed("pt-summary.txt") + "```\n"}
    campaign, cells, _ = import_files(tmp_path, files, **TOLD)
    host = campaign.manifest.hosts[cells["host"][0]]
    assert host.make == {"cpu": "AMD EPYC", "cores": "2", "threads": "2", "memory": "24G"}
    assert host.facts.os.startswith("Debian")


def test_the_pt_summary_of_another_host_is_not_the_servers(tmp_path):
    files = {"a.log": sysbench_log(9), "variables.txt": variables(), "client.txt": printed("pt-summary.txt")}
    campaign, _, notes = import_files(tmp_path, files)
    assert [host.make for host in campaign.manifest.hosts.values()] == [{}]
    assert noted(notes, "client.txt", "no run is known to be from there")
