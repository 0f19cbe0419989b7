"""Which options `tune` tries, which it must not, and what it counts against a run."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import catalogue
from innobench.jobs.tune import memory, subjects
from innobench.jobs.tune.options.choice import choose
from innobench.jobs.tune.options.guards import FREED, guard_of, side_effects
from innobench.jobs.tune.options.known import KNOWN
from innobench.jobs.tune.options.model import Start
from innobench.jobs.tune.options.pool import POOL_COST, served_pool
from innobench.jobs.tune.options.wishes import read_wishes
from innobench.model.cell import Backlog
from innobench.results.catch_up import CatchUp
from innobench.server.catch_up import _Work
from innobench.settings.model import Observation, Target
from innobench.util.errors import InputError
from innobench.util.units import GIB, MIB, parse_size
from support.command import invoke
from support.contenders import entrant
from support.plans import SMALL, load_text


def start(engine="mysql-8.4.2", pool=128 * MIB, data=GIB, room=0, my_cnf=None, **variables):
    seen = Observation(variables={name: str(value) for name, value in variables.items()})
    return Start(Target(entrant(engine, my_cnf=my_cnf), pool), seen, data, 16, 2, True, room, True)


def steps(begun, **wishes):
    given = read_wishes(*(wishes.get(name, []) for name in ("tried", "fixed", "excluded", "freed")))
    return [(step.option, step.value, step.outlook) for step in choose(begun, given).steps]


def test_no_known_value_is_guarded():
    begun = start(room=8 * GIB, **dict.fromkeys(KNOWN, 3))
    choice = choose(begun, read_wishes([], [], [], []))
    lines = [line for step in choice.steps for line in choice.lines_for(step.option, step.value).items()]
    assert len(lines) > 40 and not [line for line in lines if guard_of(*line)]
    assert all(map(guard_of, FREED))


def test_a_value_that_is_known_to_hurt_is_a_repair_and_a_sound_one_is_not():
    assert steps(start(table_open_cache=4)) == [("table_open_cache", "416", "repair")]
    assert steps(start(table_open_cache=4000)) == []
    assert {outlook for *_, outlook in steps(start(sort_buffer_size=256 * 1024))} == {"guess"}


@given(
    st.sampled_from(["mysql-5.7.20", "mysql-8.4.2", "mariadb-10.5.23", "mariadb-11.8.9"]),
    *[st.integers(8 * MIB, 2**37)] * 3,
)
def test_a_pool_that_is_tried_fits_and_is_not_rounded_by_the_server(engine, pool, data, room):
    begun = start(engine, pool, data, room, innodb_buffer_pool_size=pool)
    for _, value, _ in steps(begun):
        size = parse_size(value)
        assert served_pool(begun.target, size) == size > pool
        assert (size - pool) * POOL_COST <= room + 1


def test_a_change_brings_what_it_needs_unless_the_user_holds_that():
    begun = start(innodb_io_capacity=200, innodb_io_capacity_max=2000)
    choice = choose(begun, read_wishes([], [], [], []))
    assert choice.lines({"innodb_io_capacity": "10000"})["innodb_io_capacity_max"] == "20000"
    assert steps(begun, fixed=["innodb_io_capacity_max=2000"]) == [("innodb_io_capacity", "2000", "guess")]
    old = start(my_cnf={"innodb_log_file_size": "8M"}, innodb_redo_log_capacity=1, innodb_log_file_size=1)
    lines = choose(old, read_wishes([], [], [], [])).lines({"innodb_redo_log_capacity": "512M"})
    assert lines == {"innodb_redo_log_capacity": "512M", "innodb_log_file_size": "default"}


def test_the_user_adds_excludes_and_frees():
    begun = start(table_open_cache=4, innodb_sync_array_size=1, innodb_flush_log_at_trx_commit=1)
    assert steps(begun, excluded=["*"], tried=["innodb-sync-array-size=1,4"]) == [
        ("innodb_sync_array_size", "4", "asked")
    ]
    freed = steps(begun, excluded=["table_*"], freed=["innodb_flush_log_at_trx_commit"])
    assert [value for _, value, _ in freed] == ["2", "0"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--try innodb_flush_log_at_trx_commit=2", "bears on durability"),
        ("--try loose-sync-binlog=0", "bears on the binary log"),
        ("--try innodb_flush_method=O_DIRECT,nosync", "bears on durability"),
        ("--try tx_isolation=READ-COMMITTED", "bears on isolation"),
        ("--try sql_mode=ANSI", "bears on the answers"),
        ("--try local_infile=ON", "bears on security"),
        ("--fix slow_query_log=default", "cannot be `default`"),
        ("--try skip-log-bin=1", "without a prefix"),
        ("--try commit_durability=none", "server's own option names"),
        ("--try init_file=a,b", "--try cannot set"),
        ("--try sort_buffer_size", "no name or no value"),
        ("--try sort_buffer_size=1M --fix sort_buffer_size=2M", "left alone"),
        ("--free sync_binlg", "knows no values"),
        ("--exclude innodb_io_capcity", "matches no option"),
        ("--threads 1,4", "one point"),
        ("--memory 8", "too little"),
        ("--memory 64M", "needs 122M"),
        ("--budget 20s", "too short"),
        ("--my-cnf-file absent.cnf", "there is no file"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, cause):
    usual = "gate", "--engines", "mariadb-10.11", "--memory", "1G", "--budget", "15m", "--out", tmp_path / "out"
    error = invoke("tune", *usual, *arguments.split()).exception
    assert isinstance(error, InputError) and cause in str(error)
    assert not list(tmp_path.iterdir())


def test_a_guarded_variable_that_moves_is_noticed():
    before = {"sync_binlog": "1", "log_bin_index": "/a/x", "gtid_executed": "1", "sort_buffer_size": "1"}
    after = dict.fromkeys(before, "0")
    assert list(side_effects(before, after, ())) == ["sync_binlog"]
    assert not list(side_effects(before, after, ["sync_binlog"]))


def test_all_connections_take_their_buffers_and_a_temporary_table():
    variables = {"max_connections": "10", "sort_buffer_size": "100", "tmp_table_size": "50", "max_heap_table_size": "7"}
    assert memory.for_connections(variables) == (10, 1070)
    shared = {"internal_tmp_mem_storage_engine": "TempTable", "temptable_max_ram": "300"}
    assert memory.for_connections(variables | shared) == (10, 1300)


def test_a_run_owes_only_the_work_that_it_added():
    left = Backlog(dirty_pages=1000, checkpoint_age_bytes=400)
    done = CatchUp(left=left, purge_seconds=0, flush_seconds=2)
    assert done.seconds_owed(left) == done.seconds_owed(left.changed(dirty_pages=2000, checkpoint_age_bytes=900)) == 0
    # Every page was dirty already, but the redo log was still filling.
    assert done.seconds_owed(left.changed(checkpoint_age_bytes=100)) == 1.5
    assert done.changed(purge_seconds=3).seconds_owed(Backlog()) == 5


def test_the_sleep_of_a_page_cleaner_is_not_charged_and_unfinished_work_is():
    def seconds(falls, ended):
        flushing = _Work("dirty", 1000, 0, longest_step=0.1)
        for at, pages in falls:
            flushing.see({"dirty": pages}, at)
        return flushing.whole_seconds(ended)

    assert seconds([(0.9, 1000), (1.0, 800), (2.0, 400), (2.05, 0)], 2.05) == pytest.approx(0.17)
    assert seconds([(0.02, 900), (0.1, 500)], 0.12) == pytest.approx(0.24)


@pytest.mark.parametrize(("pool", "said"), [("4G", "over the limit."), ("128M", "would take about"), ("64M", "")])
def test_the_answer_says_if_the_file_keeps_another_pool_than_was_measured(tmp_path, pool, said):
    (tmp_path / "my.cnf").write_text(f"[mysqld]\ninnodb_buffer_pool_size = {pool}\n")
    chosen = load_text(tmp_path, SMALL.replace('"2G"]', '"64M"]'))
    chosen, wishes = replace(chosen, suite=subjects.one_point(chosen.suite)), read_wishes([], [], [], [])
    mariadb, _ = subjects.subjects_of(chosen, catalogue.load(), tmp_path / "my.cnf", "64M", wishes)
    caution = "".join(memory.on_files_pool(SimpleNamespace(memory_bytes=GIB), mariadb, 300 * MIB))
    assert said in caution and bool(caution) == bool(said) and ("over the limit" in caution) == (pool == "4G")
