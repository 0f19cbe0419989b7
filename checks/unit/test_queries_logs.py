"""Reading slow and general logs, and `innobench queries`."""

import bz2
import codecs
import gzip
import json
import lzma
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.load.logs import files, log
from innobench.load.logs.summary import summarise
from innobench.util.errors import InputError
from support.command import invoke
from support.query_logs import Sent, general_log, saved, slow_log

TRAPS = [
    b";\n",
    b"\n",
    b"\\0\xff",
    b"\n# Time: 260101 10:00:00\n",
    b"\nuse other;\n",
    b"\n\t\t    7 Query\t",
    b"x",
]
texts = st.builds(
    lambda start, pieces, end: start + b"'" + b"".join(pieces) + end,
    st.sampled_from([b"SELECT ", b"INSERT INTO t\n  VALUES ", b"/* app */ UPDATE t\n# why\nSET a = _binary"]),
    st.lists(st.sampled_from(TRAPS), max_size=4),
    # Before what looks like a head, \' could as well end a string under NO_BACKSLASH_ESCAPES.
    st.sampled_from([b"'", b"\\''", b"\\\\'"]),
)
loads = st.lists(
    st.builds(Sent, st.integers(200, 203), texts, st.sampled_from(["shop", "crm"]), st.floats(0, 5)),
    min_size=1,
    max_size=8,
)
writers = st.sampled_from(
    [
        *((slow_log, layout) for layout in ("mysql", "percona", "mariadb")),
        (general_log, "mysql"),
        (general_log, "mariadb"),
    ]
)
PLAIN = [Sent(1, b"SELECT 1"), Sent(2, b"SELECT a\nFROM t WHERE b = 'Zebedee'"), Sent(1, b"SELECT 2")]


def read(folder, content):
    (folder / "log").write_bytes(content)
    return [(entry.connection, entry.database, entry.text) for entry in log.entries(folder / "log")]


def expected(statements):
    threads = list(dict.fromkeys(sent.thread for sent in statements))
    return [(threads.index(sent.thread), sent.database, sent.text) for sent in statements]


@given(loads, writers, st.integers(1, 8), st.sampled_from([64, 1 << 20]))
def test_each_statement_keeps_its_text_connection_and_database(tmp_path, statements, writer, rotated_at, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_BLOCK", block)
        assert read(tmp_path, writer[0](statements, writer[1], rotated_at=rotated_at)) == expected(statements)


@given(writers, st.integers(0, 900))
def test_a_log_that_is_cut_anywhere_gives_only_whole_statements(tmp_path, writer, length):
    statements = [Sent(1, b"DELETE FROM t WHERE id = 1234"), Sent(2, b"UPDATE t SET a = 'x;\ny' WHERE id = 5")] * 2
    with suppress(InputError):
        found = read(tmp_path, writer[0](statements, writer[1])[:length])
        assert found == expected(statements)[: len(found)]


@given(st.lists(st.sampled_from([*slow_log(PLAIN).split(b" "), *general_log(PLAIN).split(b"\t"), b"'", b"\0", b" "])))
def test_any_text_is_read_or_refused(tmp_path, pieces):
    (path := tmp_path / "log").write_bytes(b"".join(pieces))
    with suppress(InputError):
        assert all(entry.text for entry in log.entries(path))


@pytest.mark.parametrize("write", [slow_log, general_log])
@pytest.mark.parametrize(
    "save",
    [gzip.compress, lzma.compress, bz2.compress, codecs.BOM_UTF8.__add__, lambda text: text.replace(b"\n", b"\r\n")],
)
def test_a_log_as_users_save_it_reads_the_same(tmp_path, write, save):
    assert read(tmp_path, save(write(PLAIN))) == expected(PLAIN)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "is empty"),
        (b"\xfebin\0\0", "a binary log"),
        (b"-- MySQL dump 10.13\nCREATE TABLE t (a INT);\n", "a dump"),
        (slow_log(PLAIN).decode().encode("utf-16"), "UTF-16"),
        (gzip.compress(gzip.compress(slow_log(PLAIN))), "compressed twice"),
        (slow_log([]), "holds no statement"),
    ],
    ids=range(6),
)
def test_what_is_no_log_is_named(tmp_path, content, said):
    (tmp_path / "log").write_bytes(content)
    with pytest.raises(InputError, match=said):
        summarise(tmp_path / "log")


@pytest.mark.parametrize(("seconds", "warned"), [(2.5, True), (0.0001, False)])
def test_a_log_of_only_slow_queries_says_so(tmp_path, seconds, warned):
    path = saved(tmp_path, Sent(1, b"SELECT 1", seconds=seconds), Sent(1, b"SELECT a FROM t", seconds=3))
    assert ("no picture of the load" in " ".join(summarise(path).notes)) == warned


def test_the_command_lists_classes_and_shows_values_only_if_asked(tmp_path):
    path = saved(tmp_path, *PLAIN, "SET GLOBAL read_only = 1")
    listed = {
        one["query"]: (one["calls"], one["skipped"]) for one in json.loads(invoke("queries", path, "--json").stdout)
    }
    assert listed == {
        "select ?": (2, None),
        "select a from t where b=?": (1, None),
        "set global read_only=?": (1, "it changes a server setting"),
    }
    assert "Zebedee" not in invoke("queries", path).output
    assert "Zebedee" in invoke("queries", path, "--literals").output
