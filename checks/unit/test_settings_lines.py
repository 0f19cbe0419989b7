"""A my.cnf as typed lines, and the text that is stored of them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import settings
from innobench.jobs.upgrade.options.draft import Draft
from innobench.jobs.upgrade.options.handover import handover
from innobench.jobs.upgrade.options.review import ChangedDefault
from innobench.results.writer import to_json
from innobench.settings.includes import flatten
from innobench.settings.option_file import Fate, Line, as_one_file, lines_of, text_of
from innobench.settings.options import Option
from innobench.settings.production import adopt_lines
from innobench.util.errors import InputError
from support.contenders import entrant

# No piece has the words of a remark: a line of the user's that has them is that remark.
PIECES = ["[mysqld]", "[client]", "a_b", " = ", "1", " ", "#", ";", "'", '"', "\\", "!include x", "{text}", "é", "\x0c"]


def texts(*more):
    return st.lists(st.sampled_from([*PIECES, *more]), max_size=6).map("".join)


ANY_LINE = st.one_of(
    st.builds(Line, texts("(", ")"), st.sampled_from([f for f in Fate if f not in (Fate.SET_ASIDE, Fate.REWRITTEN)])),
    st.builds(Line, texts(" (", ")"), st.just(Fate.SET_ASIDE), texts()),
    st.builds(Line, texts(" (", ")"), st.just(Fate.REWRITTEN), texts("pasted from ", "set aside x (y)")),
)


@given(st.lists(ANY_LINE, min_size=1).map(as_one_file))
def test_reading_what_was_rendered_gives_the_same_lines(lines):
    assert lines_of(text_of(lines)) == lines


@given(st.lists(texts("# innobench: ", "this was ", "set aside ", "left out ", " (x)"), min_size=1))
def test_rendering_what_was_read_gives_the_same_text(written):
    text = "".join(f"{line}\n" for line in written)
    assert text_of(lines_of(text)) == text


def test_a_long_line_of_brackets_is_no_remark_on_an_option():
    assert [line.fate for line in lines_of("# innobench: set aside x" + " (" * 100_000)] == [Fate.NOTE]


def test_each_text_that_is_written_keeps_its_words(tmp_path):
    (tmp_path / "more.cnf").write_text("[mysqld]\ntx_isolation = SERIALIZABLE\nlog_bin = /srv/bin\n")
    (tmp_path / "my.cnf").write_text("[mysqld]\n!include more.cnf\n!include gone.cnf\nreport_password = x1\n")
    draft = Draft(flatten(tmp_path / "my.cnf"), entrant("mysql-5.7.44").engine, entrant("mysql-8.4.2").engine)
    [(edit, option)] = draft.options("tx_isolation")
    edit.replace(option, [Option("transaction_isolation", option.value)], "It has another name here.")
    stored = adopt_lines(draft.lines)
    assert lines_of(text_of(draft.lines)) == draft.lines and lines_of(text_of(stored)) == stored
    assert [(line.text, line.file, line.number) for line in stored if line.option] == [
        ("transaction_isolation = SERIALIZABLE", "more.cnf", 2),
        ("log_bin = binlog", "more.cnf", 3),
    ]
    assert [line for line in text_of(stored).splitlines() if "#" in line] == [
        "# innobench: pasted from more.cnf",
        "# innobench: set aside log_bin (location)",
        "# innobench: could not read gone.cnf",
        "# innobench: set aside report_password (identity)",
    ]
    assert [line for line in handover(draft.lines).text.splitlines() if line.startswith(("#", "!"))] == [
        "# innobench: pasted from more.cnf",
        "# innobench: It has another name here.",
        "# innobench: this was tx_isolation = SERIALIZABLE",
        "# innobench: could not read gone.cnf",
        "!include gone.cnf",
        "# innobench: copy this line from your own file: report_password",
    ]


def test_a_mistake_is_named_by_its_own_file_and_line(tmp_path):
    (tmp_path / "more.cnf").write_text("[mysqld]\n\nwhat is this\n")
    (tmp_path / "my.cnf").write_text("[mysqld]\n!include more.cnf\nand this\n")
    with pytest.raises(InputError, match=r"(?s)Line 3 of more.cnf, which begins 'what'.*Line 3, which begins 'and'"):
        settings.as_stored(tmp_path / "my.cnf", includes=True)


def test_latin_1_does_no_harm_in_a_comment_or_for_another_program(tmp_path):
    text = "# für\n[client]\nsocket = /tmp/é\n[mysqld] # é\n; é\nsync_binlog = 7 # größer\n"
    (tmp_path / "my.cnf").write_bytes(text.encode("latin-1"))
    assert settings.as_stored(tmp_path / "my.cnf", includes=True).read_text() == "[mysqld]\nsync_binlog = 7\n"
    assert handover(flatten(tmp_path / "my.cnf")).missing == ["socket under [client]"]


@pytest.mark.parametrize("includes", [True, False])
def test_latin_1_in_an_include_is_named_as_the_cause(tmp_path, includes):
    (tmp_path / "my.cnf").write_bytes("[mysqld]\n!include /etc/é.cnf\n".encode("latin-1"))
    with pytest.raises(InputError, match=r"Line 2.*not UTF-8; save the file as UTF-8"):
        settings.as_stored(tmp_path / "my.cnf", includes=includes)


@pytest.mark.parametrize("line", ["datadir = /srv/données", "sql_mode = 'é'", "report_password = é"])
def test_latin_1_in_a_value_gives_the_same_options_and_is_not_handed_over(tmp_path, line):
    for name, encoding in (("my.cnf", "latin-1"), ("clean.cnf", "utf-8")):
        (tmp_path / name).write_bytes(f"[mysqld]\n{line}\nsync_binlog = 7\n".encode(encoding))
    stored = {settings.as_stored(path, includes=True).read_text() for path in tmp_path.iterdir()}
    assert len(stored) == 1
    assert handover(flatten(tmp_path / "my.cnf")).missing == [line.split()[0]]


def test_a_stored_review_keeps_the_spelling_of_its_keys():
    stored = {"variable": "sql_mode", "before": "", "after": "ANSI", "weighty": True, "refused": False}
    assert json.loads(to_json(ChangedDefault.model_validate(stored))) == stored
