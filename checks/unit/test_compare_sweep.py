"""Naming the best value of a sweep."""

import json

import numpy as np
import pytest

from innobench.analysis.compare.verdicts import compare
from innobench.model.contender import Swept
from innobench.report.document import Charts
from support.command import export, invoke
from support.printed import closing_table
from support.reports import blocks, claims, document, section, sweep_campaign
from support.synthetic import Measured, contender, write_campaign


def runs(tps, shift=0):
    return [tps * (1 + wobble) for wobble in np.roll([0.01, -0.02, 0.0, 0.02, -0.01], shift)]


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    figures = {
        "mysql-8.4.2": {
            "5000": {4: runs(990, 1), 16: runs(1990, 1)},
            "200": {4: runs(700, 2), 16: runs(1400, 2)},
            "1000": {4: runs(1000), 16: runs(2000)},
        },
        "mariadb-10.11.18": {
            "5000": {4: runs(800, 1), 16: runs(3000, 1)},
            "200": {4: [None] * 5, 16: [None] * 5},
            "1000": {4: runs(1000), 16: runs(2000)},
        },
    }
    return sweep_campaign(tmp_path_factory.mktemp("sweep"), figures)


def test_the_closing_table_names_the_best_its_ties_and_the_exceptions(campaign):
    *_, said = (" ".join(part.split()) for part in closing_table(campaign).split("\n\n"))
    assert (
        "No value of io_capacity is shown to be best: noise hides any difference in throughput between 1000 and 5000. "
        "200 (×0.700) is worse than 1000." in said
    )
    best = "has the best throughput of those measured."
    assert f"4 and 16 threads: io_capacity = 5000 {best} 1000 (×0.913) is worse. There is no result for 200." in said
    assert f"with 4 threads: io_capacity = 1000 {best} 5000 (×0.800) is worse." in said
    assert said.count("has the best") == 2 and "gives up" not in said


def test_the_report_plots_against_the_value(campaign):
    report = document(campaign)
    [charts] = blocks(section(report, "sweep").blocks, Charts)
    chart = charts.charts[0]
    assert (chart.x_title, chart.categories) == ("io_capacity", ["200", "1000", "5000"])
    drawn = {line.label: [dot.y and round(dot.y, -1) for dot in line.dots] for line in chart.lines}
    assert drawn == {"mariadb-10.11.18": [None, 1000, 800], "mysql-8.4.2": [700, 1000, 990]}
    assert len(claims(report, "Sweep")) == 3


def test_exports_and_json_have_the_sweep(campaign):
    assert {(row["sweep"], row["sweep_value"]) for row in export(campaign.root)} == {
        ("io_capacity", value) for value in ("200", "1000", "5000")
    }
    tiers = [one for one in json.loads(invoke("compare", campaign.root, "--json").stdout)["sweep"] if one["whole_tier"]]
    assert [(one["best"], one["reference"]) for one in tiers] == [(None, "1000"), ("5000", "5000")]


def test_single_runs_tell_no_value_from_another(tmp_path):
    [ranking] = compare(sweep_campaign(tmp_path, {"mysql-8.4.2": {"200": {4: [100]}, "300": {4: [900]}}})).sweep
    assert (
        ranking.outcome
        == "No value of io_capacity is shown to be best: 300 and 200 cannot be told apart in single runs."
    )


def test_the_luckiest_of_equal_values_is_seldom_called_better(tmp_path):
    random, false = np.random.default_rng(1), 0
    for trial in range(30):
        values = {str(value): {4: list(1000 * np.exp(random.normal(0, 0.1, 3)))} for value in range(6)}
        [ranking] = compare(sweep_campaign(tmp_path / str(trial), {"mysql-8.4.2": values})).sweep
        false += bool(ranking.worse or ranking.best)
    assert false <= 3


def swept(root, name, speeds, *, variables=None, errors=None, engine="mysql-8.4.2"):
    """`speeds`, `variables` and `errors` are by value."""
    cells = []
    for value, repeats in speeds.items():
        who = contender(engine, f"{engine} {name}={value}", sweep=Swept(name=name, value=value, subject=engine))
        fields = {"variables": (variables or {}).get(value, {}), "log": {"errors": (errors or {}).get(value, 0)}}
        cells += [Measured(who, tps, repeat=repeat, **fields) for repeat, tps in enumerate(repeats, 1)]
    return write_campaign(root, cells)


@pytest.mark.parametrize(
    ("fast", "errors", "why"),
    [
        ([1500, 700, 1400, 800, 1300], 0, "noise hides"),
        (runs(1010), 0, "the same throughput, within the margin"),
        ([*runs(2000)[:4], None], 0, "it has no result in 1 of 5 runs"),
        (runs(2000), 500, "it has more errors or retries than 200 (20% of its attempts, against 0%)"),
    ],
)
def test_noise_lost_runs_and_errors_make_no_winner(tmp_path, fast, errors, why):
    campaign = swept(tmp_path, "io_capacity", {"200": runs(1000), "900": fast}, errors={"900": errors})
    [ranking], report = compare(campaign).sweep, document(campaign)
    assert (ranking.best, ranking.reference) == (None, "900") and why in ranking.outcome
    [finding], [leaders] = claims(report, "Sweep"), claims(report, "Leaders")
    assert why in finding.text and "900" not in leaders.text


def test_every_output_says_what_the_best_value_gives_up(tmp_path):
    name = "innodb_flush_log_at_trx_commit"
    campaign = swept(tmp_path, name, {"1": runs(1000), "2": runs(2000, 1), "0": runs(1500, 2)})
    report = document(campaign)
    printed = [invoke("compare", tmp_path, "--format", form).stdout for form in ("text", "markdown")]
    for said in (
        " ".join(text.split()) for text in (closing_table(campaign), *printed, claims(report, "Sweep")[0].text)
    ):
        assert f"{name} = 2 has the best throughput" in said
        assert f"{name} = 2 gives up commit durability: a crash of the host or a power loss loses the commits" in said
    assert all(f"{name} = 0 gives up commit durability" in " ".join(text.split()) for text in printed)
    assert f"{name} = 2 or 0 gives up commit durability" in claims(report, "Leaders")[0].caveats
    assert list(json.loads(invoke("compare", tmp_path, "--json").stdout)["sweep"][0]["gives_up"]) == ["2", "0"]
    assert blocks(section(report, "leaders").blocks[0].static, Charts)[0].charts[0].x_title == name


@pytest.mark.parametrize(
    ("name", "safe", "other", "cost"),
    [
        ("commit_durability", "sync", "write", "commit durability"),
        ("loose-innodb-flush-log-at-trx-commit", "1", "0", "commit durability"),
        ("binlog_sync", "1", "0", "a durable binary log"),
        ("sync_binlog", "1", "1000", "a durable binary log"),
        ("binlog", "file", "off", "the binary log"),
        ("skip_log_bin", "OFF", "ON", "the binary log"),
        ("doublewrite", "on", "off", "the doublewrite buffer"),
        ("innodb_doublewrite", "ON", "DETECT_ONLY", "repair by the doublewrite buffer"),
        ("innodb_checksum_algorithm", "crc32", "NONE", "page checksums"),
        ("innodb_flush_method", "O_DIRECT", "nosync", "crash safety"),
        ("isolation_level", "repeatable-read", "read-committed", "repeatable reads"),
        ("transaction_isolation", "SERIALIZABLE", "REPEATABLE-READ", "serializable isolation"),
        ("tls", "on", "off", "TLS"),
        ("redo_capacity", "512M", "4G", "quick crash recovery"),
        ("innodb_redo_log_capacity", "512M", "4G", "quick crash recovery"),
    ],
)
def test_a_cost_is_found_by_setting_and_by_raw_option(tmp_path, name, safe, other, cost):
    [ranking] = compare(swept(tmp_path, name, {safe: [100], other: [200]})).sweep
    assert {value: [text.partition(":")[0] for text in lost] for value, lost in ranking.gives_up.items()} == {
        other: [cost]
    }


def test_costs_follow_what_the_servers_reported_and_only_what_the_sweep_changed(tmp_path):
    def costs(name, variables):
        speeds = {value: [100] for value in variables}
        return list(compare(swept(tmp_path / name, name, speeds, variables=variables)).sweep[0].gives_up)

    flush = "innodb_flush_log_at_trx_commit"
    assert costs("innodb_flush_log_at_trx", {"1": {flush: "1"}, "default": {flush: "2"}}) == ["default"]
    assert costs("io_capacity", {"200": {flush: "2"}, "900": {flush: "2"}}) == []
    assert costs("sync_binlog", {value: {"sync_binlog": value, "log_bin": "OFF"} for value in "01"}) == []
