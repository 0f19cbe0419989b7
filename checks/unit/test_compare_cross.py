"""Naming the best combination of a sweep of several names."""

import json

import numpy as np
import pytest

from innobench.analysis.compare.pairs import find_contender
from innobench.analysis.compare.verdicts import compare
from innobench.jobs.history import lineage
from innobench.model.cell import Mismatch
from innobench.model.contender import Swept, assignments
from innobench.report.document import Charts
from innobench.util.errors import InputError
from support.command import export, invoke
from support.reports import blocks, claims, document, section
from support.synthetic import Measured, contender, write_campaign

ENGINE, FLUSH = "mysql-8.4.2", "innodb_flush_log_at_trx_commit"


def entered(values):
    return contender(ENGINE, " ".join([ENGINE, *assignments(values)]), sweep=Swept.of(ENGINE, values))


def crossed(root, speeds, names=("io_capacity", FLUSH)):
    """`speeds` are by combination."""
    cells = []
    for place, (values, tps) in enumerate(speeds.items()):
        who, wobbles = entered(dict(zip(names, values, strict=True))), np.roll([0.01, -0.02, 0, 0.02, -0.01], place)
        cells += [Measured(who, tps * (1 + wobble), repeat=repeat) for repeat, wobble in enumerate(wobbles, 1)]
    return write_campaign(root, cells)


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    speeds = {("900", "1"): 1200, ("900", "2"): 2000, ("200", "1"): 1000, ("200", "2"): 1500}
    return crossed(tmp_path_factory.mktemp("cross"), speeds)


def test_the_best_combination_is_named_with_the_one_option_that_has_a_cost(campaign):
    [ranking] = compare(campaign).sweep
    assert ranking.outcome.startswith(
        f"(io_capacity, {FLUSH}) = (900, 2) has the best throughput. "
        "(900, 1) at ×0.600, (200, 1) at ×0.500 and (200, 2) at ×0.750 are worse. "
        f"{FLUSH} = 2 gives up commit durability"
    )
    assert f"{FLUSH} = 2 gives up commit durability" in claims(document(campaign), "Leaders")[0].caveats


def test_a_cost_of_two_options_together_is_laid_on_the_combination(tmp_path):
    speeds = {("ON", "1"): 1000, ("ON", "0"): 2000, ("OFF", "1"): 1990, ("OFF", "0"): 2010}
    [ranking] = compare(crossed(tmp_path, speeds, ("log_bin", "sync_binlog"))).sweep
    assert ranking.best is None and "No combination of (log_bin, sync_binlog) is shown to be best" in ranking.outcome
    assert "(log_bin, sync_binlog) = (ON, 0) gives up a durable binary log" in ranking.outcome
    assert "log_bin = OFF gives up the binary log" in ranking.outcome


def test_a_combination_that_the_server_clamped_is_never_best_and_is_named(tmp_path):
    names = "innodb_io_capacity", "innodb_io_capacity_max"
    clamped = Mismatch(name=names[0], kind="clamped", requested="4000", effective="2000", tolerated=True)
    slow, fast = (entered(dict(zip(names, (value, "2000"), strict=True))) for value in ("200", "4000"))
    cells = [Measured(slow, 1000 + repeat, repeat=repeat) for repeat in range(1, 5)]
    cells += [Measured(fast, 2000 - repeat, repeat=repeat, mismatches=[clamped]) for repeat in range(1, 5)]
    comparison = compare(write_campaign(tmp_path, cells))
    assert (
        comparison.sweep[0].best is None
        and "but the server had innodb_io_capacity = 2000" in comparison.sweep[0].outcome
    )
    assert [caution.partition(" did not run as")[0] for caution in comparison.cautions] == [fast.label]


def test_the_report_has_the_first_name_on_the_axis_and_a_line_for_the_rest(campaign):
    report = document(campaign)
    [chart] = blocks(section(report, "sweep").blocks, Charts)[0].charts
    assert (chart.x_title, chart.categories) == ("io_capacity", ["200", "900"])
    drawn = {line.label: [round(dot.y, -1) for dot in line.dots] for line in chart.lines}
    assert drawn == {f"{ENGINE} {FLUSH}=1": [1000, 1200], f"{ENGINE} {FLUSH}=2": [1500, 2000]}
    assert len({line.style.colour for line in chart.lines}) == 2
    assert "(900, 2) has the best throughput" in claims(report, "Sweep")[0].text


def test_exports_and_json_have_each_name_apart(campaign):
    columns = ("sweep_value", "sweep_1", "sweep_1_value", "sweep_2", "sweep_2_value", "sweep_3")
    rows = {tuple(row[column] for column in columns) for row in export(campaign.root)}
    assert len(rows) == 4 and ("(200, 2)", "io_capacity", "200", FLUSH, "2", "") in rows
    [ranking] = json.loads(invoke("compare", campaign.root, "--json").stdout)["sweep"]
    assert ranking["combinations"][ranking["best"]] == {"io_capacity": "900", FLUSH: "2"}


@pytest.mark.parametrize("wanted", [f"{FLUSH}=2 io_capacity=200", f"mysql-8.4 io_capacity=200 {FLUSH}=2", "(200, 2)"])
def test_a_finished_campaign_takes_a_combination_as_its_baseline(campaign, wanted):
    assert find_contender(campaign, wanted).sweep.value == "(200, 2)"


@pytest.mark.parametrize(("wanted", "said"), [("io_capacity=200", "could be any of"), ("io_capacity=20", "has no")])
def test_a_baseline_that_is_not_one_combination_is_refused(campaign, wanted, said):
    with pytest.raises(InputError, match=said):
        find_contender(campaign, wanted)


def test_history_knows_a_combination_whose_names_changed_places():
    first, same, other = (
        entered(values) for values in ({"a": "1", "b": "2"}, {"b": "2", "a": "1"}, {"b": "1", "a": "2"})
    )
    assert lineage._value(first) == lineage._value(same) != lineage._value(other)
