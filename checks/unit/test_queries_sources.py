"""The files that people have their queries in: several logs, exports of managed services, statements and samples."""

import csv
import gzip
import io
import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.load import workloads
from innobench.load.logs.log import entries
from innobench.load.logs.summary import summarise
from innobench.load.logs.units import QueryLog
from innobench.model.workload_spec import DatasetSpec, WorkloadSpec
from innobench.util.errors import InputError
from support.command import invoke
from support.query_logs import BANNER, Sent, general_log, slow_log

SENT = [
    Sent(201, b"BEGIN"),
    Sent(202, b"SELECT a,\n\t\"b\" FROM t WHERE c = '\xc3\xa9\\n'", "crm"),
    Sent(201, b"UPDATE t SET a = 1"),
    Sent(203, b"SELECT 3"),
    Sent(201, b"COMMIT"),
]
READ = [(sent.thread - 201, sent.database, sent.text) for sent in SENT]
ENTRY_START = rb"(?m)^(?=# Time: |\d{4}-|\d{6} )"


def files(folder, *contents):
    paths = [folder / f"{number}.log" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return paths


def read(folder, *contents):
    return [entry[:3] for entry in entries(*files(folder, *contents))]


def texts(folder, *contents):
    return [text.decode() for _, _, text in read(folder, *contents)]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@given(st.sampled_from([slow_log, general_log]), st.sampled_from(["mysql", "mariadb"]), st.booleans(), st.data())
def test_rotated_parts_in_any_order_read_as_the_whole_log(tmp_path, write, layout, reopened, data):
    pieces = re.split(ENTRY_START, write(SENT, layout))[1:]
    # Parts that lie within one second cannot be put in order.
    starts = [
        place for place in range(1, len(pieces)) if pieces[place][:24] != pieces[place - 1][:24] or write is slow_log
    ]
    starts = [place for place in starts if write is slow_log or b"Query" in pieces[place - 1]]
    cuts = [0, *sorted(data.draw(st.sets(st.sampled_from(starts)))), len(pieces)]
    parts = [BANNER * reopened + b"".join(pieces[start:end]) for start, end in itertools.pairwise(cuts)]
    assert read(tmp_path, *data.draw(st.permutations([*parts, b"", BANNER]))) == READ


@pytest.mark.parametrize(
    "other",
    [
        lambda log: log.replace(b"SELECT 3", b"SELECT 4"),
        lambda log: log.replace(b"T00:00:0", b"T00:00:1").replace(b"3306", b"3307"),
        lambda log: log.replace(b"2026-01-01", b"2026-01-02"),
    ],
    ids=["at the same time", "with another banner", "on another day"],
)
def test_logs_of_other_servers_share_no_connection(tmp_path, other):
    assert summarise(*files(tmp_path, slow_log(SENT), other(slow_log(SENT)))).connections == 6


def test_files_of_all_kinds_are_one_log_and_a_copy_counts_once(tmp_path):
    log, sample = slow_log(SENT), "SCHEMA_NAME\tQUERY_SAMPLE_TEXT\ncrm\tSELECT 5\n"
    paths = files(tmp_path, sample, "SELECT 4;", log, gzip.compress(log), general_log([Sent(1, b"SELECT 6")]))
    queries = QueryLog((*paths, paths[2]), ("shop", "crm"))
    found = [logged.entry for logged in queries.every_statement()]
    assert [(entry.text, entry.is_sample) for entry in found[-2:]] == [(b"SELECT 4", False), (b"SELECT 5", True)]
    assert len(found) == 8
    last = {entry.connection: number for number, entry in enumerate(found)}
    assert list(queries.summary.last_statements) == [last[connection] for connection in range(6)]
    assert queries.summary.versions == ["8.0.33"]
    assert "3.log holds the same as 2.log" in " ".join(invoke("queries", *paths).output.split())
    with pytest.raises(InputError, match="begin with the same entries"):
        read(tmp_path, log, slow_log(SENT[:2]))


def test_a_workload_has_any_number_of_logs(tmp_path):
    dump, *logs = files(tmp_path, "CREATE TABLE t (a INT);", "SELECT 1;", "SELECT 2;")
    spec = WorkloadSpec.model_validate({"queries": logs})
    assert (spec.queries, WorkloadSpec.model_validate_json(spec.model_dump_json()).logs) == (logs[0], logs)
    for given_spec, statements in (spec, 2), (WorkloadSpec(name="queries"), 0):
        log = workloads.create(given_spec, DatasetSpec(dump=dump), distribution="uniform", seed=1).log
        assert len(list(log.every_statement())) == statements
    with pytest.raises(InputError, match="has no log"):
        workloads.create(WorkloadSpec(name="queries"), DatasetSpec(), distribution="uniform", seed=1)


HEADERS = {
    "Cloud SQL": (rb"Id: +(\d+)", rb"thread_id: \1  server_id: 1234567"),
    "log_slow_extra": (rb"Rows_examined: 1", rb"\g<0> Errno: 0 Killed: 0 Start: 2026-01-01T00:00:00.000000Z"),
    "a bare line": (rb"Rows_examined: 1", rb"\g<0>\n  Tmp_tables: 0  Tmp_disk_tables: 0\n# Full_scan: No"),
    "no # at all": (rb"# (?=User|Query)", b""),
    "explain": (rb"Rows_examined: 1", rb"\g<0>\n#\n# explain: id\ttable\n# explain: 1\t<derived'2>\n#"),
    "a warning": (rb"Rows_examined: 1", rb"\g<0>\n# Warnings\n# Warning 1292 Incorrect value: 'a\nSELECT b'"),
    "the error log": (rb"\n(?=# Time)", rb"\n2026-01-01T00:00:00.000000Z 7 [Note] Aborted connection\n"),
}


@pytest.mark.parametrize("variant", HEADERS)
def test_header_text_is_not_taken_for_sql(tmp_path, variant):
    assert read(tmp_path, BANNER + re.sub(*HEADERS[variant], slow_log(SENT).removeprefix(BANNER))) == READ


@pytest.mark.parametrize(
    ("pattern", "written"),
    [
        (rb"Z\t +(\d+) ", rb"Z\tapp[app] @  [192.0.2.1]\1 1709744194 "),
        (rb"\n(?=2026)", rb"\n2026-01-01T00:00:00.000000Z\t   77 Subscribe Stream\tnew\n"),
        (rb"\n(?=2026)", rb"\n2026-01-01T00:00:00.000000Z 7 [Note] Aborted connection\n"),
    ],
    ids=["Cloud SQL", "an unknown command", "the error log"],
)
def test_nor_is_it_in_a_general_log(tmp_path, pattern, written):
    assert read(tmp_path, re.sub(pattern, written, general_log(SENT))) == READ


def test_entries_that_cannot_be_told_apart_are_counted_and_those_of_the_service_are_not(tmp_path):
    log = slow_log([*SENT, Sent(9, b"SHOW SLAVE STATUS")]).replace(
        b"app[app] @ localhost []  Id:     9", b"rdsadmin[] @"
    )
    log = log.replace(b"BEGIN;\n# Time:", b"BEGIN\n> # Time:").replace(
        b"# User@Host: app[app] @ localhost []  Id:   202\n", b"> "
    )
    summary = summarise(*files(tmp_path, log))
    assert (sorted(summary.classes), summary.unlisted) == (["commit", "select ?", "update t set a=?"], 2)


def _stamp(number):
    return f"2026-01-01T00:00:{number:02}.100Z"


def _lines(events):
    return [(number, line) for number, event in events for line in event.split("\n")]


def _messages(events):
    return [{"timestamp": 1000 * number, "message": event, "logStreamName": "db"} for number, event in events]


EXPORTS = {
    "S3": lambda events: "".join(f"{_stamp(number)} {event}\n" for number, event in events[2:] + events[:2]),
    "tail": lambda events: "".join(f"{_stamp(number)[:-1]}000+00:00 db-1 {event}\n" for number, event in events),
    "filter-log-events": lambda events: json.dumps({"events": _messages(events), "searchedLogStreams": []}, indent=4),
    "JSON Lines": lambda events: "\n".join(map(json.dumps, _messages(events))),
    "console": lambda events: as_csv([("timestamp", "message"), *((1000 * number, event) for number, event in events)]),
    "Insights": lambda events: as_csv([("@timestamp", "@message"), *((_stamp(n), event) for n, event in events[::-1])]),
    "get-query-results": lambda events: json.dumps(
        {"results": [[{"field": "@message", "value": event}] for _, event in events]}
    ),
    "download-db-log-file-portion": lambda events: json.dumps({"LogFileData": "\n".join(dict(events).values())}),
    "Cloud Logging": lambda events: json.dumps(
        [{"textPayload": line, "timestamp": _stamp(number)} for number, line in _lines(events)[::-1]]
    ),
    "each line": lambda events: "".join(f"{_stamp(number)} {line}\n" for number, line in _lines(events)),
}


@pytest.mark.parametrize("write", [slow_log, general_log])
@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("layout", ["mysql", "mariadb"])
def test_an_export_reads_as_the_servers_file(tmp_path, export, write, layout):
    events = list(enumerate(event.decode().rstrip("\n") for event in re.split(ENTRY_START, write(SENT, layout))[1:]))
    assert read(tmp_path, EXPORTS[export](events)) == READ


def test_each_stream_of_an_export_is_a_server(tmp_path):
    events = [event.decode() for event in re.split(ENTRY_START, slow_log(SENT))[1:]]
    both = [{"message": event.replace("3;", f"{name};"), "logStreamName": name} for event in events for name in "ab"]
    assert summarise(*files(tmp_path, json.dumps(both))).connections == 6


def test_the_table_of_a_slow_log_keeps_its_connections(tmp_path):
    rows = [
        ("2026-01-01 00:00:00.5", "00:00:00.000200", sent.database, sent.text.decode(), sent.thread) for sent in SENT
    ]
    header = "start_time", "query_time", "db", "sql_text", "thread_id"
    assert read(tmp_path, as_csv([header, *rows, (*rows[0][:3], "Quit", 201)])) == READ
    in_hex = [(*row[:3], f"0x{row[3].encode().hex().upper()}", row[4]) for row in rows]
    assert read(tmp_path, as_csv([header, *in_hex])) == READ


def test_a_file_of_statements_is_one_connection(tmp_path):
    script = (
        "-- Month end.\nSELECT 'a;b'\nFROM t;\n# Time: 5 s\nUSE `crm`;\nDELIMITER //\n"
        "CREATE PROCEDURE p() BEGIN again: LOOP DO 1; END LOOP; END//\nDELIMITER ;\nuse shop\nEXECUTE s\\G\nCALL p()"
    )
    program = b"CREATE PROCEDURE p() BEGIN again: LOOP DO 1; END LOOP; END"
    expected = [
        (0, "", b"SELECT 'a;b'\nFROM t"),
        (0, "crm", program),
        (0, "shop", b"EXECUTE s"),
        (0, "shop", b"CALL p()"),
    ]
    assert read(tmp_path, script) == read(tmp_path, "\ufeff" + script.replace("\n", "\r\n")) == expected


def test_lines_without_semicolons_are_statements_if_each_is_whole(tmp_path):
    lines = ["SELECT 'a;b' FROM t", "UPDATE t SET a = 1", "SET @a = 2", "INSERT INTO t VALUES (1)", "SELECT 2"]
    assert texts(tmp_path, "-- Five.\n\nUSE shop\n" + "\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("content", "said"),
    [
        *(
            (lines, "End each statement with a semicolon")
            for lines in (
                "UPDATE t\nSET a = 1",
                "INSERT INTO t (a)\nSELECT 1",
                "SELECT 1 UNION\nSELECT 2",
                "DELETE FROM t\nWHERE a = 1",
                "WITH w AS (SELECT 1)\nSELECT 2",
                "SELECT a FROM t\nFOR UPDATE",
                "CREATE TABLE u (a INT)\nSELECT 1",
                "SELECT 1\nSELECT 'a\nSELECT b'",
            )
        ),
        ("/*!40101 SET NAMES binary*/;\nINSERT INTO t VALUES (1);", "is a dump"),
        ("DROP TABLE IF EXISTS t;\nCREATE TABLE t (a INT);\nINSERT INTO t VALUES (1);", "is a dump"),
        ("SELECT '\u00a0';\nSELECT\u00a0a FROM t;\n", "line 2 .* non-breaking space"),
        ("SELECT 1;\nsource more.sql\n", "line 2 .* reads another file"),
        ("SELECT 1;\nSELECT 'a;\n", "on line 2 is never closed"),
        ("Select the file. Then press OK.\n", "not a slow log"),
        ("Dear Ann,\nit's done;\nselect one;\n", "not a slow log"),
        (bytes(range(256)) * 3, "not a slow log"),
        (re.sub(rb"(?m)^", b"db-1 | ", slow_log(SENT)), "other text before its lines"),
        ('{"client":"a","hostgroup_id":0,"query":"SELECT 1"}', "ProxySQL"),
        ('{"events": [{"message": "# Time', "not valid JSON"),
        ('[{"message": "SELECT 1"}]', "events that are not of a slow log"),
        ("SCHEMA_NAME\tDIGEST_TEXT\nshop\tSELECT ?\n", "digests, which have no values"),
        ("+--+\n| SCHEMA_NAME | QUERY_SAMPLE_TEXT |\n", "a table for the screen"),
        ("SCHEMA_NAME\tQUERY_SAMPLE_TEXT\nshop\tSELECT a\nFROM t\n", "row 2 .* does not have the columns"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(tmp_path, content, said):
    with pytest.raises(InputError, match=said):
        summarise(*files(tmp_path, content))


WHOLE = [("shop", "SELECT 'a\\\\b?',\n\t\"...\" FROM t WHERE c IN (1)"), (None, "SELECT 1")]
SAMPLES = [
    *WHOLE,
    *(("shop", text) for text in ("SELECT a, b...", "SELECT 'a...", "DO 1 IN (?)", "PREPARE s FROM ...")),
]


def _batch(header):
    escapes = str.maketrans({"\\": "\\\\", "\n": "\\n", "\t": "\\t"})
    return "".join(f"{name or 'NULL'}\t{text.translate(escapes)}\n" for name, text in [header, *SAMPLES])


@pytest.mark.parametrize(
    "export",
    [
        _batch,
        lambda header: "mysql: [Warning] Using a password can be insecure.\n" + _batch(header),
        lambda header: as_csv([header, *SAMPLES]),
        lambda header: as_csv([header, *SAMPLES], delimiter=";", quoting=csv.QUOTE_ALL),
        lambda header: json.dumps([dict(zip(header, sample, strict=True)) for sample in SAMPLES]),
    ],
)
@pytest.mark.parametrize("header", [("SCHEMA_NAME", "QUERY_SAMPLE_TEXT"), ("current_schema", "sql_text")])
def test_whole_samples_are_read_and_the_others_are_counted(tmp_path, export, header):
    summary = summarise(*(paths := files(tmp_path, export(header))))
    found = [
        (entry.connection, entry.database or None, entry.text.decode(), entry.is_sample) for entry in entries(*paths)
    ]
    assert found == [(number, *sample, True) for number, sample in enumerate(WHOLE)]
    assert summary.unlisted == 3
    assert "performance_schema_max_sql_text_length" in " ".join(summary.notes)


def test_samples_that_change_tables_come_last(tmp_path):
    sent = ["DROP TABLE t", "DELETE FROM t", "SELECT a FROM t"]
    assert texts(tmp_path, "\n".join(["QUERY_SAMPLE_TEXT", *sent])) == sent[::-1]


def test_a_statement_that_names_a_column_of_an_export_is_no_header(tmp_path):
    text = "SELECT id,message,sql_text FROM t"
    assert texts(tmp_path, f"\t\t    7 Query\t{text}\n") == texts(tmp_path, f"{text};") == [text]


@pytest.mark.parametrize("write", [slow_log, general_log])
def test_what_a_dump_tool_sent_is_left_out_but_no_work_of_an_application(tmp_path, write):
    connections = [
        ["SELECT /*!40001 SQL_NO_CACHE */ * FROM `t`", "SHOW TRIGGERS LIKE 't'", "UNLOCK TABLES"],
        ["SET SESSION wait_timeout = 2147483", "SET SESSION net_write_timeout = 2147483", "SHOW SLAVE STATUS"],
        ["SET SESSION net_write_timeout = 1800", "SET SESSION wait_timeout = 31536000", "LOCK INSTANCE FOR BACKUP"],
        ["SELECT SQL_NO_CACHE `a` FROM `shop`.`t` /* mysqlsh dumpSchemas, dumping table `shop`.`t`, ID: 1 */"],
        ["SELECT /*!40001 SQL_NO_CACHE */ * FROM `t`", "DELETE FROM t", "COMMIT"],
        ["SELECT /*!40001 SQL_NO_CACHE */ * FROM `t`", "SELECT a FROM t", "SELECT SQL_NO_CACHE b FROM t"],
    ]
    log = write([Sent(thread, text.encode()) for thread, sent in enumerate(connections) for text in sent])
    assert texts(tmp_path, log) == [connections[1][0], connections[2][0], *connections[4][1:], *connections[5][1:]]
    summary = summarise(tmp_path / "0.log")
    assert (summary.unlisted, summary.notes[0]) == (0, "Left out: 10 statements that a dump tool sent.")


@pytest.mark.parametrize("write", [slow_log, general_log])
def test_prepared_statements_are_kept_where_the_text_that_ran_is_missing(tmp_path, write):
    kept = [
        "PREPARE s FROM 'SELECT ?'",
        "SET @q = 'DO 1'",
        "EXECUTE IMMEDIATE @q",
        "EXECUTE `S` USING @q",
        "DROP PREPARE s",
    ]
    dropped = ["PREPARE t FROM ...", "EXECUTE t", "DEALLOCATE PREPARE t"]
    queries = QueryLog(tuple(files(tmp_path, write([Sent(1, text.encode()) for text in kept + dropped]))), ("shop",))
    assert [logged.entry.text.decode() for logged in queries.every_statement()] == kept
    assert [logged.entry.text.decode() for logged in queries.statements()] == [kept[1]]
    assert queries.summary.unlisted == 1
