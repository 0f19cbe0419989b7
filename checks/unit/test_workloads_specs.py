"""What a suite may say about workloads, and what is refused while planning."""

from pathlib import Path

import pytest
from pydantic import ValidationError

from innobench.load.workloads import BUILT_IN, DatasetSpec, WorkloadSpec
from innobench.util.errors import InputError
from innobench.util.units import MIB
from support.load import script, workload


@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - {"tpcc"}))
def test_every_phase_has_the_chosen_distribution_and_dataset(name):
    load = workload(name, distribution="Pareto")
    phases = [load, load.warmup(write=False), load.warmup(write=True)]
    assert (phases[2] is not None) == load.writes
    assert not phases[1].writes
    assert all(p.distribution == "pareto" and p.dataset == load.dataset for p in phases if p)
    assert not any(p.drains for p in phases[1:] if p)


def test_workloads_that_change_the_number_of_rows_need_a_fresh_copy_for_each_level():
    assert {name for name in BUILT_IN if workload(name).drains} == {"oltp_delete", "oltp_insert"}


def test_prepared_statements_cover_the_warm_up_too():
    tables = {"tables": 20, "rows": 10}
    assert workload("oltp_read_write", tables).statements_per_thread == 9 * 20 + 2
    assert workload("oltp_point_select", tables).statements_per_thread == 5 * 20 + 2
    as_text = workload({"name": "oltp_delete", "options": {"--DB-PS-mode": "disable"}}, tables)
    assert as_text.statements_per_thread == 0
    assert as_text.warmup(write=True).options["db_ps_mode"] == "disable"


def test_scripts_that_read_one_table_get_all_rows_in_it():
    assert workload("select_random_points", {"tables": 4, "rows": 10}).options == {"tables": "1", "table_size": "40"}


@pytest.mark.parametrize("name", ["oltp_read_only", "orders"])
def test_size_scales_the_dataset(name):
    assert workload(name, {"tables": 3, "size": "64M"}).dataset.estimated_bytes == pytest.approx(64 * MIB, rel=0.01)


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("oltp_read_wirte", {}, "Did you mean oltp_read_write"),
        ("oltp_read_write", {"skip_trx": True}, "1062"),
        ("oltp_write_only", {"skip-trx": "on"}, "1062"),
        ("oltp_read_only", {"warmup-time": 5}, r"1.0.20 has no such option.*\[warmup\]"),
        ("oltp_read_only", {"rand_zipfian_exp": 0.8}, "no zipfian"),
        ("oltp_read_only", {"threads": 8}, "Set threads in the suite"),
        ("oltp_read_only", {"mysql-host": "elsewhere"}, "cannot take"),
        ("oltp_read_only", {"mysql_ssl": False}, "Set tls"),
        ("oltp_read_only", {"point_select": 1}, "Did you mean point_selects"),
        ("oltp_read_only", {"index_updates": 2}, "has no option"),
        ("oltp_read_only", {"range_size": "ten"}, "not a whole number"),
        ("oltp_read_only", {"range_size": 5, "range-size": 6}, "twice"),
        ("orders", {"place_order": 0}, "cannot pay"),
        ("orders", {"customers": 5}, "has no option"),
    ],
)
def test_bad_options_are_refused_with_a_fix(name, options, said):
    with pytest.raises(InputError, match=f"(?s){said}"):
        workload({"name": name, "options": options})


@pytest.mark.parametrize(("name", "said"), [("zipfian", "1.0.20 has no zipfian"), ("unifrom", "Did you mean uniform")])
def test_distributions_that_sysbench_lacks_are_refused(name, said):
    with pytest.raises(InputError, match=said):
        workload("oltp_read_only", distribution=name)


def test_reads_may_skip_transactions():
    assert workload({"name": "oltp_read_only", "options": {"skip_trx": True}}).options["skip_trx"] == "on"


def test_orders_without_writes_is_a_read_only_workload():
    weights = dict.fromkeys(["place_order", "pay", "ship", "cancel", "restock"], 0)
    assert not workload({"name": "orders", "options": weights}).writes


def test_files_survive_a_move_and_json_with_their_names():
    spec = WorkloadSpec.model_validate({"script": "a/shop.lua", "modules": ["a/util.lua"]})
    moved = spec.relocated(lambda path: Path("inputs") / f"0-{path.name}")
    assert moved.files() == [Path("inputs/0-shop.lua"), Path("inputs/0-util.lua")]
    assert (moved.name, list(moved.modules)) == ("shop", ["util"])
    assert WorkloadSpec.model_validate_json(moved.model_dump_json()) == moved
    dataset = DatasetSpec(dump="a.sql", size="2G").relocated(Path("inputs").joinpath)
    assert DatasetSpec.model_validate_json(dataset.model_dump_json()).files() == [Path("inputs/a.sql")]


@pytest.mark.parametrize("raw", [{"rows": 0}, {"rows": True}, {"rows": 2**31}, {"size": "big"}, {"table": 1}])
def test_bad_datasets_are_refused(raw):
    with pytest.raises(ValidationError):
        DatasetSpec.model_validate(raw)


def test_keys_that_would_be_ignored_are_refused(tmp_path):
    with pytest.raises(ValidationError, match="add script"):
        workload({"name": "oltp_read_only", "writes": False})
    with pytest.raises(InputError, match="makes its own tables"):
        workload("oltp_read_only", {"dump": tmp_path / "a.sql"})
    with pytest.raises(InputError, match="is not a file"):
        workload(str(tmp_path / "absent.lua"))


def test_a_script_warms_up_with_itself_unless_it_drains(tmp_path):
    writer, reader = script(tmp_path, ""), script(tmp_path, "", writes=False)
    assert (writer.warmup(write=False), writer.warmup(write=True)) == (None, writer)
    assert (reader.warmup(write=False), reader.warmup(write=True)) == (reader, None)
    assert script(tmp_path, "", drains=True).warmup(write=True) is None
