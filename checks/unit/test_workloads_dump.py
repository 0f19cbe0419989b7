"""Reading a user's SQL dump."""

import bz2
import gzip
import lzma
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.load.datasets.dump import Dump
from innobench.sqltext.splitter import Unfinished, split
from innobench.util.errors import InputError

TABLE = b"CREATE TABLE t (a INT);\n"


def texts(sql):
    return [statement.text for statement in split(sql.splitlines(keepends=True))]


@given(st.lists(st.tuples(st.sampled_from("'\""), st.text("ab;'\"`\\\n#-/* ")), max_size=5), st.booleans())
def test_nothing_in_a_string_ends_a_statement(values, doubled):
    statements = []
    for quote, value in values:
        escaped = value.replace("\\", "\\\\").replace(quote, quote * 2 if doubled else "\\" + quote)
        statements.append(f"SELECT {quote}{escaped}{quote}".encode())
    assert texts(b"; -- it's over\n/* don't; */".join(statements)) == statements


@given(st.lists(st.sampled_from([b"'", b"`", b"\\", b";", b"/*", b"*/", b"-- ", b"\n", b"DELIMITER ", b"x", b"\xff"])))
def test_any_text_splits_or_is_unfinished(pieces):
    with suppress(Unfinished):
        assert all(texts(b"".join(pieces)))


def test_delimiters_comments_and_line_numbers():
    sql = (
        b"/*M!999999\\- enable the sandbox mode */\r\n/*!40101 SET NAMES utf8 */;\r\n# note\n"
        b"\xef\xbb\xbfDELIMITER $$\nCREATE PROCEDURE `a;b`() BEGIN\nSELECT 1--1; END$$\ndelimiter ;\nSELECT 2"
    )
    assert list(split(sql.splitlines(keepends=True))) == [
        (2, b"/*!40101 SET NAMES utf8 */", ""),
        (5, b"CREATE PROCEDURE `a;b`() BEGIN\nSELECT 1--1; END", ""),
        (8, b"SELECT 2", ""),
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, bz2.compress])
def test_what_belongs_to_the_old_server_is_left_out(tmp_path, pack):
    sql = b"\xef\xbb\xbfCREATE DATABASE shop; USE `shop`; SET @@GLOBAL.GTID_PURGED='a:1';\n" + TABLE
    sql += b"/*!50003 CREATE*/ /*!50017 DEFINER=`app`@`%`*/ VIEW v; INSERT INTO t VALUES ('DEFINER=a@b');"
    (tmp_path / "dump").write_bytes(pack(sql))
    dump = Dump(tmp_path / "dump")
    assert dump.table_count == 1
    assert [request.text for request in dump.requests()] == [
        b"USE `sbtest`",
        b"CREATE TABLE t (a INT)",
        b"/*!50003 CREATE*/ /*!50017 */ VIEW v",
        b"INSERT INTO t VALUES ('DEFINER=a@b')",
    ]


@pytest.mark.parametrize(
    ("statement", "sent", "noted"),
    [
        (b"SET @a = 1, GLOBAL read_only = 1", False, True),
        (b"CREATE FUNCTION f RETURNS STRING SONAME 'a.so'", False, True),
        (b"/*!50001 CREATE OR REPLACE USER a */", False, True),
        (b"SET GLOBAL gtid_slave_pos = '0-1-2'", False, False),
        (b"CHANGE MASTER TO MASTER_LOG_POS = 4", False, False),
        (b"FLUSH PRIVILEGES", False, False),
        (b"SET @@SESSION.SQL_LOG_BIN = 0", True, False),
        (b"CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM t", True, False),
        (b"PREPARE s FROM @text", True, False),
        (b"SET @a = '" + b", global a" * 200 + b"'", True, False),
    ],
    ids=range(10),
)
def test_only_part_of_what_a_replay_skips_is_left_out_of_a_dump(tmp_path, statement, sent, noted):
    (tmp_path / "dump.sql").write_bytes(TABLE + statement)
    requests = Dump(tmp_path / "dump.sql").requests()
    assert (statement in [request.text for request in requests], bool(requests.notes())) == (sent, noted)


def test_a_stored_program_follows_its_tables_into_another_database(tmp_path):
    program = b"CREATE PROCEDURE p() SELECT 'shop.t', shop.t.a FROM u, `shop`.`t`"
    (tmp_path / "dump.sql").write_bytes(b"USE shop;\n" + TABLE + program)
    *_, last = Dump(tmp_path / "dump.sql").requests()
    assert last.text == b"CREATE PROCEDURE p() SELECT 'shop.t', `sbtest`.t.a FROM u, `sbtest`.`t`"


def test_the_key_follows_the_content_and_not_the_path(tmp_path):
    for name, text in {"a": TABLE, "b": TABLE, "c": TABLE + b"DO 1;"}.items():
        (tmp_path / name).write_bytes(text)
    assert Dump(tmp_path / "a").key == Dump(tmp_path / "b").key != Dump(tmp_path / "c").key


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "creates no table"),
        (TABLE.decode().encode("utf-16"), "not SQL text"),
        (gzip.compress(TABLE * 50)[:-12], "cannot read"),
        (TABLE + b"INSERT INTO t VALUES ('cut", "line 2 is never closed"),
        (TABLE + b"source rows.sql\nsource ../../../../../etc/hostname\n", r"(?s)reads rows.sql.*etc/hostname"),
        (TABLE + b"source dump.sql\n", "sources itself"),
    ],
    ids=range(6),
)
def test_bad_dumps_are_refused(tmp_path, content, said):
    (tmp_path / "dump.sql").write_bytes(content)
    dump = Dump(tmp_path / "dump.sql")
    with pytest.raises(InputError, match=said):
        dump.check()


def test_client_commands_are_followed_or_left_out(tmp_path):
    (tmp_path / "rows.dump").write_bytes(b"INSERT INTO t VALUES (1);")
    commands = b"source /their/host/rows.dump ;\n\\! rm -r /\nSET PERSIST sync_binlog = 0;\nGRANT ALL ON *.* TO a;\n"
    (tmp_path / "dump.sql").write_bytes(TABLE + commands + b"USE mysql;\nDELETE FROM user;")
    requests = Dump(tmp_path / "dump.sql").requests()
    assert [request.text for request in requests] == [b"CREATE TABLE t (a INT)", b"INSERT INTO t VALUES (1)"]
    assert len(requests.notes()) == 4


@pytest.mark.parametrize(
    ("sql", "databases"),
    [
        (b"USE shop;\n" + TABLE + b"CREATE VIEW v AS SELECT t.a FROM t;", ["sbtest"]),
        (b"USE shop;\n" + TABLE + b"CREATE VIEW v AS SELECT a FROM shop.t;", ["shop"]),
        (b"-- Host: db    Database: shop\n" + TABLE + b"CREATE VIEW v AS SELECT a FROM `shop`.`t`;", ["shop"]),
        (b"USE shop;\n" + TABLE + b"USE crm;\n" + TABLE, ["shop", "crm"]),
    ],
)
def test_a_dump_keeps_its_databases_where_it_needs_their_names(tmp_path, sql, databases):
    (tmp_path / "dump.sql").write_bytes(sql)
    assert Dump(tmp_path / "dump.sql").databases == databases
