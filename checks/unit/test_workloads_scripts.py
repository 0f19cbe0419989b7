"""What planning finds in a user's script: its modules, and whether it prepares its own data."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.analysis import differences
from innobench.campaign.manifest import stored_suite
from innobench.cli.options import SuiteOptions
from innobench.load.datasets.prepared import Unprepared
from innobench.load.datasets.sbtest import Sbtest
from innobench.load.workloads import script_text
from innobench.util.errors import InputError
from support.plans import plan_of

PREPARES = [
    "function prepare() end",
    "\ufefffunction  prepare ()\r\nend\r\n",
    "prepare = function() end",
    "sysbench.cmdline.commands = {\n  prepare = {fill, sysbench.cmdline.PARALLEL_COMMAND} }",
    'sysbench.cmdline.commands["prepare"] = {fill}',
    'print("--") sysbench.cmdline.commands.prepare = {fill}',
    'require("oltp_common")\nfunction create_table(drv, con, number) end',
]
DOES_NOT = [
    'require("oltp_common")\nfunction prepare_statements() prepare_point_selects() end',
    "-- function prepare() end",
    "--[==[\nfunction prepare() end\n]==]",
    "local function prepare() end local prepare = 1",
    'statement = connection:prepare("SELECT 1") if command == "prepare" then end',
    'sysbench.cmdline.options = { prepare = {"Use prepared statements", true} }',
    "sysbench.cmdline.commands.prepare = nil",
    "function create_table() end",
]


def planned(folder, text, workload="", rest=""):
    (folder / "own.lua").write_text(text)
    suite = f"""
        tiers = ["64M"]
        threads = [2]
        contenders = [{{ engine = "mariadb-10.11" }}]
        workloads = [{{ script = "own.lua" {workload} }}]
        {rest}
    """
    return plan_of(folder, suite)


@pytest.mark.parametrize("text", [*PREPARES, *DOES_NOT])
def test_the_data_comes_from_prepare_if_the_script_has_its_own(tmp_path, text):
    plan = planned(tmp_path, text)
    assert isinstance(plan.workloads["own"].dataset, Unprepared if text in PREPARES else Sbtest)
    assert any("its own prepare" in note for note in plan.notes) == (text in PREPARES)


def test_the_suite_has_the_last_word(tmp_path):
    assert isinstance(planned(tmp_path, PREPARES[0], ", prepare = false").workloads["own"].dataset, Sbtest)
    assert isinstance(planned(tmp_path, "", ", prepare = true").workloads["own"].dataset, Unprepared)
    (tmp_path / "d.sql").write_text("CREATE TABLE t (id INT);")
    assert (
        "own runs on the dump, not on its own prepare."
        in planned(tmp_path, PREPARES[0], "", 'dataset.dump = "d.sql"').notes
    )
    with pytest.raises(InputError, match="both its own prepare and a dump"):
        planned(tmp_path, PREPARES[0], ", prepare = true", 'dataset.dump = "d.sql"')


def test_it_is_told_only_the_shape_that_the_suite_states(tmp_path):
    def options(*keys):
        return planned(tmp_path, PREPARES[0], *keys).workloads["own"].options

    assert options() == {}
    assert any(
        "gets tables = 2 from" in note for note in planned(tmp_path, PREPARES[0], "", "dataset.tables = 2").notes
    )
    assert options(", options.tables = 3", "dataset = { tables = 2, rows = 50 }") == {"tables": "3", "table_size": "50"}
    with pytest.raises(InputError, match=r"under \[dataset\]"):
        planned(tmp_path, "", ", options.tables = 3")


def test_a_script_on_the_command_line_is_found_where_the_command_is_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert SuiteOptions("rw-local", workloads="orders,own.lua").load().suite.files() == [tmp_path / "own.lua"]


def test_another_scale_is_another_workload(tmp_path):
    small, large = (stored_suite(planned(tmp_path, PREPARES[0], f", options.tables = {n}").suite) for n in (1, 2))
    assert differences.workload(small, large, "own") and not differences.workload(small, small, "own")


def test_modules_beside_the_script_are_found(tmp_path):
    (tmp_path / "lib").mkdir()
    files = {"a.lua": "require 'lib.b' require('own')", "lib/b.lua": PREPARES[0], "c.lua": "", "unused.lua": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    plan = planned(
        tmp_path, 'require("a") require("ffi") dofile(here .. "c.lua") -- require("unused")\nrequire("../x")'
    )
    assert plan.workloads["own"].modules == {
        "a": tmp_path / "a.lua",
        "lib.b": tmp_path / "lib/b.lua",
        "c": tmp_path / "c.lua",
    }
    assert plan.suite.workloads[0].prepare


@given(st.binary() | st.text("-[]=\"'\\\n (){}prepafunctio").map(str.encode))
def test_any_file_can_be_scanned_and_a_commented_line_never_counts(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "any.lua").write_bytes(text)
    assert script_text.modules_beside(path, {}) == {}
    path.write_bytes(b"-- " + text.replace(b"\n", b" ") + b" function prepare() end")
    assert not script_text.has_prepare([path])
