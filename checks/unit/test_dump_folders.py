"""Folders of MySQL Shell and mydumper, what a dump says of itself, and its accounts."""

import shutil
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymysql.converters import escape_string

from innobench.campaign import inputs
from innobench.load.datasets.accounts import NATIVE, Name, accounts_in, privileges_in
from innobench.load.datasets.dump import Dump
from innobench.load.datasets.folders import mydumper
from innobench.load.datasets.parts import parts_of
from innobench.sqltext.subjects import Subject
from innobench.util.errors import InputError
from support.folders import of_mydumper, of_shell, written

HEADER = "-- MySQL dump 10.13  Distrib 8.0.33\n--\n-- Host: h    Database: {}\n"
TABLE = "CREATE TABLE t (a INT);\n"
ASKED = "-- Dumping events for database '{0}'\n-- Dumping routines for database '{0}'\n"


def dump_of(folder, *texts):
    paths = [folder / f"{number}.sql" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return Dump(paths[0], more=tuple(paths[1:]))


def sent(dump):
    return [(text, file and b"".join(file.blocks())) for _, text, _, file in dump.requests()]


@pytest.mark.parametrize("files", [of_shell(), of_mydumper()])
def test_a_campaign_keeps_a_folder_as_one_file(tmp_path, files):
    folder = written(tmp_path / "My backup", files | {"my.cnf": "password = secret", "._@.json": b"\0"})
    copy = inputs.keep(tmp_path / "out", SimpleNamespace(has_user_data=True), folder)
    assert copy == inputs.kept(tmp_path / "out", folder) and b"secret" not in copy.read_bytes()
    inputs.require_unchanged([copy])
    assert Dump(copy).key == Dump(folder).key
    users_tar = tmp_path / shutil.make_archive(str(tmp_path / "own"), "tar", tmp_path, folder.name)
    assert sent(Dump(copy)) == sent(Dump(folder)) == sent(Dump(users_tar))
    shutil.rmtree(folder)
    assert inputs.or_recorded(tmp_path / "out", folder) == copy


@pytest.mark.parametrize(
    ("files", "change", "said"),
    [
        (of_shell(), {"@.done.json": None}, "not finished"),
        (of_shell(), {"shop@it%20em@p0@0.tsv.gz": None}, "lacks files"),
        (of_shell(), {"shop@sale.json": None}, "lacks files"),
        (of_shell(), {"shop@sale.triggers.sql": None}, "lacks files"),
        (of_shell(), {"shop@other@0.tsv": "1\n"}, "do not describe"),
        (of_shell(), {"shop.json": "{"}, "not as MySQL Shell writes it"),
        (of_shell(), {"shop@sale.json": {"options": {"decodeColumns": {"id": "SLEEP"}}}}, "not as MySQL Shell"),
        (of_shell(), {"shop@it%20em@p1@@0.tsv.gz": b"\x1f\x8b\x08"}, "cannot read"),
        (of_mydumper(), {"metadata": None, "metadata.partial": ""}, "not finished"),
        (of_mydumper(), {"mydumper_0.sale.00000.dat.gz": None}, "not among the rows"),
        (of_mydumper(), {"mydumper_0.mydumper_1.00000.sql": "INSERT INTO t VALUES\n(1"}, "has no end"),
        (of_mydumper(), {"notes.sql": ""}, "did not write"),
        ({"a.sql": TABLE, "b.sql": TABLE}, {}, "order of its SQL files"),
        ({"t.sql": TABLE, "t.txt": "1\n"}, {}, "--tab"),
        ({}, {}, "not a dump"),
    ],
)
def test_a_folder_that_is_not_whole_is_refused(tmp_path, files, change, said):
    folder = written(tmp_path / "backup", {name: text for name, text in (files | change).items() if text is not None})
    with pytest.raises(InputError) as error:
        Dump(folder).check()
    assert said in " ".join([error.value.cause, *error.value.details])


def test_a_folder_reads_nothing_outside_itself(tmp_path):
    folder = written(tmp_path / "backup", of_mydumper())
    (tmp_path / "other.sql").write_text(TABLE)
    (folder / "shop.t-schema.sql").symlink_to(tmp_path / "other.sql")
    with pytest.raises(InputError, match="no file inside"):
        Dump(folder).check()


@given(st.lists(st.text("a;' \n", min_size=1).map(lambda text: f"x{text}x".replace(";\n", "; \n")), max_size=5))
def test_mydumpers_statements_end_only_with_their_line(texts):
    lines = "".join(f"{text};\n" for text in texts).encode().splitlines(keepends=True)
    assert [statement.text.decode() for statement in mydumper.split(lines)] == texts


def test_single_files_of_shell_name_their_database(tmp_path):
    files = [f"-- Host: h    Database: shop    Table: {name}\nCREATE TABLE {name} (a INT);\n" for name in "ab"]
    dump = dump_of(tmp_path, *files)
    assert (dump.origin_database, dump.databases) == ("shop", ["sbtest"])


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([TABLE], "no unknown unknown unknown"),
        ([HEADER.format("a") + TABLE], "no no no unknown"),
        ([HEADER.format("a") + TABLE, HEADER.format("a") + ASKED.format("a")], "no yes yes unknown"),
        ([HEADER.format("a") + TABLE, HEADER.format("b") + TABLE + ASKED.format("b")], "no no no unknown"),
        (
            [TABLE + "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW DO 1;", "CREATE USER a;"],
            "yes unknown unknown yes",
        ),
    ],
)
def test_the_parts_of_a_dump(tmp_path, texts, expected):
    assert list(parts_of(dump_of(tmp_path, *texts).makings).model_dump().values()) == expected.split()


@pytest.mark.parametrize("header", [HEADER.format("mysql"), ""])
def test_a_file_of_accounts_replaces_no_table(tmp_path, header):
    accounts = header + "DROP TABLE IF EXISTS `user`;\nCREATE TABLE `user` (`Select_priv` INT, `ssl_cipher` INT);\n"
    own = HEADER.format("shop") + "CREATE TABLE user (a INT);"
    for texts in ((own, accounts), (accounts, own)):
        assert [request.text for request in dump_of(tmp_path, *texts).requests()] == [b"CREATE TABLE user (a INT)"]


def plugins_in(*texts, table=""):
    found = accounts_in((Subject("rows" if table else "accounts", name=table), text.encode()) for text in texts)
    return {name.user: plugins for name, plugins in found.items()}


@given(st.text(max_size=9), st.text(min_size=1, max_size=30), st.sampled_from(["5.6", "5.7", "10.3"]))
def test_rows_of_any_release_give_their_plugin(user, secret, release):
    start = {"5.6": ["", *"N" * 29], "5.7": [*"Y" * 29], "10.3": ["", *"N" * 30]}[release]
    row = ["%", user, *start, "", "", "", "", "0", "0", "0", "0", "pam", f"x{secret}", "N"]
    values = ",".join(f"'{escape_string(value)}'" for value in row)
    [(name, plugins)] = accounts_in(
        [(Subject("rows", name="user"), f"INSERT INTO user VALUES ({values})".encode())]
    ).items()
    assert plugins == ("pam",) and (name == Name(user, "%") or not user.isprintable())


def test_an_empty_plugin_is_told_by_the_hash():
    values = f"('a','%','*{'0' * 40}',''),('b','%','{'0' * 16}',NULL)"
    rows = f"INSERT INTO user (`User`,`Host`,`Password`,`plugin`) VALUES {values}"
    assert plugins_in(rows, table="user") == {"a": (NATIVE,), "b": ("mysql_old_password",)}


def test_mariadbs_accounts_may_have_several_plugins():
    rows = r"""INSERT INTO global_priv VALUES ('','role','{\"is_role\":true}'),('h','root',
    '{\"plugin\":\"mysql_native_password\",\"authentication_string\":\"invalid\",\"auth_or\":[{},{\"plugin\":\"pam\"}]}')"""
    assert plugins_in(rows, table="global_priv") == {"role": (), "root": ("pam",)}


def test_statements_on_accounts():
    assert plugins_in(
        "CREATE USER IF NOT EXISTS `a`@`%`",
        "ALTER USER `a`@`%` IDENTIFIED WITH 'sha256_password' AS 0x24 DEFAULT ROLE `x`@`%`,`y`@`%` ACCOUNT UNLOCK",
        "GRANT SELECT (m, n), INSERT ON shop.* TO b@'10.%' IDENTIFIED BY PASSWORD '*00', c IDENTIFIED BY 'to, or'",
        "/*M!100005 CREATE OR REPLACE USER d@h IDENTIFIED VIA ed25519 USING 'x' OR unix_socket */",
        "CREATE USER 'role'@'%' IDENTIFIED WITH 'mysql_native_password' PASSWORD EXPIRE ACCOUNT LOCK",
    ) == {"a": ("sha256_password",), "b": (NATIVE,), "c": (), "d": ("ed25519", "unix_socket"), "role": ()}
    assert privileges_in(b"GRANT select (m, n), SHOW VIEW ON a.b TO c") == ["SELECT", "SHOW VIEW"]


@given(
    st.lists(
        st.sampled_from(
            [
                "create",
                "user",
                "grant",
                "to",
                "on",
                "identified",
                "with",
                "by",
                "or",
                ",",
                "(",
                ")",
                "'",
                "'a'",
                "@",
                "`",
                "0x1",
                "values",
            ]
        )
    )
)
def test_any_text_on_accounts_is_read(pieces):
    text = " ".join(pieces)
    for table in ("", "user", "global_priv"):
        assert all(isinstance(user, str) for user in plugins_in(text, f"INSERT INTO t VALUES {text}", table=table))
