"""What real servers log for prepared statements and for a dump, and the samples that they keep."""

import os
import subprocess

import pytest

from innobench import catalogue
from innobench.load import sql
from innobench.load.logs.log import entries
from innobench.load.logs.summary import summarise
from support import recording
from support.recording import as_root
from support.servers import server

PREPARED = ["PREPARE s FROM 'INSERT INTO shop.t VALUES (?)'", "SET @a = 1", "EXECUTE s USING @a", "DROP PREPARE s"]
OF_MARIADB = [
    "EXECUTE IMMEDIATE 'INSERT INTO shop.t VALUES (?)' USING 2",
    "SET @q = 'INSERT INTO shop.t VALUES (3)'",
    "EXECUTE IMMEDIATE @q",
    "PREPARE u FROM 'INSERT INTO shop.t VALUES (4)'",
    "SET STATEMENT max_statement_time = 9 FOR EXECUTE u",
]


@pytest.fixture(scope="module", params=["mariadb-10.11", "mysql-8.4"])
def running(request):
    with server(request.param) as started:
        as_root(started, "CREATE DATABASE shop", "CREATE TABLE shop.t (a INT)")
        yield started


def test_a_log_gives_each_prepared_statement_once_and_nothing_of_a_dump(running, tmp_path):
    [(version,)] = as_root(running, "SELECT VERSION()")
    sent = PREPARED + (OF_MARIADB if "MariaDB" in version else [])
    with recording.slow_log(running, tmp_path / "slow"), recording.general_log(running, tmp_path / "general"):
        recording.dump(running, tmp_path / "dump.sql", "shop")
        as_root(running, *sent, "DO 0")  # The server writes its slow log only after it has answered.
    rows = sorted(as_root(running, "SELECT a FROM shop.t"))
    for log in tmp_path / "slow", tmp_path / "general":
        texts = [entry.text.decode() for entry in entries(log)]
        assert [text for text in texts if text.startswith("INSERT")] == [
            f"INSERT INTO shop.t VALUES ({a})" for (a,) in rows
        ]
        assert not [text for text in texts if "EXECUTE" in text or "..." in text or "show" in text.lower()]
        summary = summarise(log)
        assert (summary.unlisted, len(summary.versions)) == (0, 1)
        assert summary.versions[0].startswith(version.partition("-")[0])


def test_the_samples_of_the_performance_schema_are_read_as_the_client_writes_them(tmp_path):
    whole = "SELECT 'a\tb\\\\c?',\n  'é' FROM DUAL"
    export = (
        "SELECT SCHEMA_NAME, QUERY_SAMPLE_TEXT FROM performance_schema.events_statements_summary_by_digest"
        " WHERE SCHEMA_NAME = 'shop'"
    )
    pins = catalogue.load()
    with server("mysql-8.4", settings={"performance_schema": True}) as running:
        as_root(running, "CREATE DATABASE shop")
        with running.admin.model_copy(update={"database": "shop"}).connect() as connection:
            for text in whole, f"DO LENGTH('{'x' * 2000}')", "DO 0":
                sql.query(connection, text)
        client = [pins.tools / "libexec/clients/mysql", "--no-defaults", *running.admin.client_options]
        with (path := tmp_path / "samples.tsv").open("wb") as file:
            options = "--batch", "--default-character-set=utf8mb4", "-e", export
            subprocess.run([*client, *options], stdout=file, env=os.environ | pins.client_env, check=True)
    assert ("shop", whole.encode(), True) in [(entry.database, entry.text, entry.is_sample) for entry in entries(path)]
    assert summarise(path).unlisted == 1
