import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from innobench.suite import files, loader
from innobench.suite.schema import ContenderSpec, Suite
from innobench.util.errors import InputError
from support.command import innobench
from support.plans import SMALL, load_text


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.encode("utf-16"),
        SMALL.replace("redo_capacity", "Redo-Capacity").replace("[settings]", "[Settings]"),
        SMALL.replace('"2G"', '"2 GiB"').replace('"1/2"', '"50%"'),
        SMALL.replace("true", '"ON"').replace('"90s"', '"1m 30s"'),
        SMALL.replace("[1, 16]", '"1, 16"').replace("mysql", "MySQL"),
    ],
)
def test_spellings_give_the_same_suite(tmp_path, typed):
    assert load_text(tmp_path, typed) == load_text(tmp_path, SMALL)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats", "repeets", "repeets: there is no such key. Did you mean repeats?"),
        ('engine = "mysql', 'engin = "mysql', "contenders[2].engin: there is no such key. Did you mean engine?"),
        ("redo_capacity", "redo_capcity", "Did you mean redo_capacity?"),
        ('"90s"', "90s", "need quotes"),
        ('"90s"', "\u201c90s\u201d", "curly quotes"),
        ("repeats = ", "repeats =\u00a0", "non-breaking space"),
        ('"90s"', '"0.5s"', "whole number of seconds"),
        ("[1, 16]", "[1, 5000]", "4096"),
        ("[1, 16]", "[1, 1]", "listed twice"),
        ("[1, 16]", "[]", "must not be empty"),
        ("[1, 16]", "[true]", "a number is needed"),
        ('"1/2"', "12", "is not a tier"),
        ("repeats = 2", "repeats = 2\nRepeats = 3", "twice"),
        ("repeats = 2", 'extends = "suite.toml"', "or itself"),
        ("repeats = 2", 'isolation = "docker"', "Choose from: bwrap, none, nspawn"),
        ("repeats = 2", "sizes.smok.repeats = 1", "Did you mean smoke?"),
        ('"mysql-8.4"', '"mysql-8.4"\nthreads = [1]', "belongs at the top"),
        ('"mysql-8.4"', '"mysql-8.4"\nlabel = "a\\nb"', "one line"),
        ('"mysql-8.4"', '"mysql-8.4"\nmy_cnf.max_connections = "9\\ninit_file=/x"', "max_connections"),
        ("A test", "x" * 2**20, "larger than the limit of 1M"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_name_their_cause(tmp_path, old, new, message):
    with pytest.raises(InputError) as caught:
        load_text(tmp_path, SMALL.replace(old, new))
    assert message in str(caught.value)
    assert "suite.toml" in str(caught.value)


def test_numbers_may_be_quoted_in_every_table(tmp_path):
    suite = load_text(tmp_path, SMALL.replace("= 2\n", '= "2"\n') + '[dataset]\nrows = "1000"\n').suite
    assert (suite.repeats, suite.dataset.rows) == (2, 1000)


def test_a_plan_prints_in_any_locale(tmp_path):
    (tmp_path / "suite.toml").write_text(SMALL.replace("A test", "Zo\u00eb"), encoding="utf-8")
    env = {"PYTHONIOENCODING": "ascii:strict"}
    assert "Zo\\xeb" in innobench("plan", tmp_path / "suite.toml", env=env).stdout


def test_an_unknown_suite_is_answered_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean rw-local"):
        loader.load("rw-locl")


def test_a_file_wins_over_the_sizes_of_what_it_extends(tmp_path):
    text = 'extends = "rw-local"\nduration = "7s"\n[sizes.smoke]\nthreads = 3\n'
    quick, smoke = (load_text(tmp_path, text, size) for size in (None, "smoke"))
    assert (quick.size, quick.suite.duration, quick.suite.repeats) == ("quick", 7, 5)
    assert (smoke.suite.duration, smoke.suite.threads) == (7, [3])


def test_scaled_down_settings_alone_make_no_default_size(tmp_path):
    chosen = load_text(tmp_path, 'extends = "include/equal-settings"\n' + SMALL)
    assert (chosen.size, chosen.suite.settings["table_open_cache_instances"]) == ("", 16)


@pytest.mark.parametrize(("engines", "baseline"), [("mariadb-10.11,mysql-8.4", "MySQL-8.4"), ("mariadb-10.11", None)])
def test_engines_drops_the_baseline_only_with_its_contender(tmp_path, engines, baseline):
    assert load_text(tmp_path, 'baseline = "MySQL-8.4"\n' + SMALL, engines=engines).suite.baseline == baseline


def test_the_command_line_wins_over_a_contender(tmp_path):
    text = SMALL + 'isolation = "bwrap"\nsettings.redo_capacity = "1G"\n'
    suite = load_text(tmp_path, text, keys={"isolation": "none"}, settings={"redo_capacity": "3G"}).suite
    assert (suite.contenders[1].isolation, suite.contenders[1].settings) == (None, {})
    assert (
        suite.settings["redo_capacity"]
        == load_text(tmp_path, SMALL.replace('y = "2G', 'y = "3G')).suite.settings["redo_capacity"]
    )


def test_engines_keeps_the_settings_of_a_listed_contender(tmp_path):
    suite = load_text(tmp_path, SMALL + 'label = "Tuned"\nsettings.tls = true\n', engines="tuned,mysql-9.6").suite
    assert [(spec.engine, bool(spec.settings)) for spec in suite.contenders] == [
        ("mysql-8.4", True),
        ("mysql-9.6", False),
    ]


@pytest.mark.parametrize("size", loader.SIZES)
@pytest.mark.parametrize("name", files.shipped())
def test_a_shipped_suite_reads_back_from_its_resolved_form(tmp_path, name, size):
    suite = loader.load(name, size).suite
    (tmp_path / "again.json").write_text(suite.model_dump_json())
    assert loader.load(str(tmp_path / "again.json")).suite == suite


KEYS = st.sampled_from(
    [*Suite.model_fields, *ContenderSpec.model_fields, "rows", "sizes", "quick", "extends", "binlog"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


TABLES = st.sampled_from(["my_cnf", "settings", "dataset", "warmup", "caps"])


@given(
    st.dictionaries(KEYS, VALUES, min_size=1, max_size=2)
    | st.dictionaries(TABLES, st.dictionaries(KEYS, VALUES, min_size=1, max_size=2), min_size=1, max_size=1)
)
@example({"my_cnf": {"description": None}})
@example({"my_cnf": {f"option_{number}": 1 for number in range(1000)}})
def test_any_document_gives_a_suite_or_a_message(tmp_path, change):
    (tmp_path / "any.json").write_text(json.dumps({"extends": "rw-local", **change}))
    try:
        assert loader.load(str(tmp_path / "any.json"), None, loader.Overrides(settings={"tls": "off"})).suite.contenders
    except InputError as error:
        assert error.details
