"""Real campaigns that every release must open. The archives are never rewritten.

`format-3` has a server that already ran, `upgrade` a query log, `check` the findings of --check-only, `format-4`
imported logs of sysbench 0.5 and in CSV, `format-6` operations in groups, `format-7` the three drills and
an upgrade's rehearsed routes, and `format-8` emulated power cuts on two kernels. They lack their report, and most of
`source/`.
"""

import json

from innobench import api
from support import stored
from support.command import in_process, innobench
from support.foreign import import_files, printed


def unpacked(name, folder):
    stored.unpacked(name.partition("/")[0], folder)
    assert "none changed" in innobench("verify", folder / name).stderr
    in_process("report", folder / name, "--out", folder / "report.html")
    return api.load(folder / name), (folder / "report.html").read_text()


def test_a_server_that_already_ran_is_not_taken_for_a_pinned_one(tmp_path):
    results, page = unpacked("format-3", tmp_path)
    assert json.loads((tmp_path / "format-3/manifest.json").read_text())["format"] == 3
    assert list(results.cells()["status"]) == ["ok"] * 4
    assert "connected" in {caution["kind"] for caution in results.compare()["headlines"][0]["cautions"]}
    assert "not pinned and was not restarted" in page


def test_the_answers_to_a_query_log_and_the_review_of_a_my_cnf_are_read(tmp_path):
    results, page = unpacked("upgrade", tmp_path)
    own = results.queries().query("engine == 'mysql-8.4.2'").set_index("query")
    assert own["status"].to_dict() == {
        "select id from people where name=?": "ok",
        "select manual from people where name=?": "error",
        "set global read_only=?": "skipped",
    }
    assert own["ratio"].notna().sum() == 1
    assert "reserved word" in page and "innodb_redo_log_capacity = 32M" in page and "Zebedee" not in page


def test_the_findings_of_a_check_are_read_and_show_values_only_if_asked(tmp_path):
    results, page = unpacked("check", tmp_path)
    blocking = results.findings().query("blocks").set_index("subject")
    assert sorted(blocking.index) == ["select manual from people where name=?", "update people set seen=? where id=?"]
    assert "3 of the 3 calls" in page and "Zebedee" not in page + results.findings().to_csv()
    assert "Zebedee" in results.findings(literals=True).to_csv()


def test_imported_logs_that_older_releases_cannot_read_raise_the_format(tmp_path):
    results, _ = unpacked("format-4", tmp_path)
    assert (results.manifest.format, list(results.cells()["tps"])) == (4, [436.33, 379.56])
    for name, number in {"1.1": 1, "0.5": 4, "1.1-csv": 4, "1.1-json-total": 4}.items():
        files = {"mysql-8.4.8/pool-2G/a.log": printed(f"sysbench-{name}.txt")}
        assert import_files(tmp_path / name, files)[0].manifest.format == number


def test_operations_in_groups_keep_their_plans_their_skips_and_their_neighbours(tmp_path):
    results, page = unpacked("format-6", tmp_path)
    cells = results.cells()
    assert cells.groupby("workload")["status"].agg(set).to_dict() == {
        "join-hash": {"ok"},
        "collation-0900": {"skipped"},
    }
    assert cells.query("status == 'ok'")["plan"].str.contains("BNLH").all()
    steps = results.compare(steps=True)["points"]
    assert [(step["baseline"], step["contender"], step["paired"]) for step in steps] == [
        ("a", "b", True),
        ("b", "c", True),
        ("c", "d", True),
    ]
    assert "join-hash" in page


def test_drills_keep_their_figures_and_their_course(tmp_path):
    results, page = unpacked("format-7/recovery", tmp_path)
    assert results.cells().set_index("sweep_value")["lost_commits"].to_dict() == {"none": 368, "sync": 0}
    assert "Throughput against recovery time" in page and "killed" in set(results.timeline()["metric"])
    results, page = unpacked("format-7/replica", tmp_path)
    assert list(results.cells()["replica_apply_tps"].round()) == [1185] and "Both hold the same rows" in page
    results, page = unpacked("format-7/alter", tmp_path)
    assert list(results.cells()["algorithm"]) == ["in place"] and "ADD INDEX by_pad" in page


def test_the_routes_of_an_upgrade_are_read(tmp_path):
    results, page = unpacked("format-7/routes", tmp_path)
    assert set(results.findings().query("blocks")["route"]) == {"replication"}
    assert "The downtime was" in page and "Zebedee" not in page


def test_virtual_machines_keep_their_kernels_their_losses_and_their_lack_of_a_verdict(tmp_path):
    results, page = unpacked("format-8", tmp_path)
    assert results.cells().set_index("contender")[["kernel", "lost_commits", "emulated"]].T.to_dict("list") == {
        "write": ["6.1.0-50-amd64", 6, True],
        "sync": ["6.12.117+deb13-amd64", 0, True],
    }
    assert results.manifest.format == 8 and not results.compare()["points"] and "in 1 power cut" in page
