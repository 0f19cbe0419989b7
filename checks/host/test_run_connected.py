"""Servers that already run, as contenders. The tests start them on loopback, and give out accounts for one database."""

import json
import re
import subprocess
import threading
from contextlib import ExitStack, suppress

import psutil
import pytest

from support.command import command, export, innobench
from support.plans import brief_suite
from support.running import SECRET, theirs

ALLOWED = re.compile(
    r"(SELECT|INSERT|UPDATE|DELETE|BEGIN|COMMIT|ROLLBACK|START TRANSACTION|CREATE INDEX|SHOW CREATE TABLE"
    r"|(CREATE|DROP|ALTER|ANALYZE) TABLE|SHOW (GLOBAL|SESSION) (STATUS|VARIABLES)|SET (NAMES|SESSION|AUTOCOMMIT))\b",
    re.IGNORECASE,
)


@pytest.fixture(scope="module")
def servers(scratch):
    with ExitStack() as stack:
        engines = {"mysql": "mysql-8.4", "mariadb": "mariadb-10.11"}
        yield {name: stack.enter_context(theirs(engine, scratch / name)) for name, engine in engines.items()}


def suite(folder, *files, **keys):
    contenders = [{"connect": str(file), "label": f"theirs {place}"} for place, file in enumerate(files, 1)]
    return brief_suite(folder, contenders=[*contenders, *keys.pop("pinned", [])], **{"repeats": 1, **keys})


def command_lines_of(arguments):
    """Runs innobench, and returns its output with the command line and environment of each process under it."""
    seen, ended = set(), threading.Event()

    def watch(pid):
        while not ended.wait(0.02):
            with suppress(psutil.Error):
                for child in psutil.Process(pid).children(recursive=True):
                    seen.add(" ".join([*child.cmdline(), *child.environ().values()]))

    words = [*command(), *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        (watcher := threading.Thread(target=watch, args=[process.pid])).start()
        output = process.communicate()[0]
    ended.set()
    watcher.join()
    assert process.returncode == 0, output
    return output, seen


@pytest.fixture(scope="module")
def campaign(servers, scratch):
    """Both of them beside a pinned engine. The first account must use TLS, with a certificate."""
    tls = {"host": "localhost", "ssl-mode": "VERIFY_IDENTITY", "ssl-ca": "ca.pem"}
    first = servers["mysql"].account("bench", "REQUIRE X509", **tls, ssl_cert="client.pem", ssl_key="client.key")
    second = servers["mariadb"].account("bench")
    before = {name: one.root("SHOW GLOBAL VARIABLES") for name, one in servers.items()}
    keys = {"repeats": 2, "pinned": [{"engine": "mariadb-10.11"}]}
    output, processes = command_lines_of(["run", *suite(scratch, first, second, **keys), "--out", scratch / "guest"])
    return scratch / "guest", output, processes, before


@pytest.mark.parametrize("family", ["mysql", "mariadb"])
def test_the_general_log_shows_nothing_outside_the_database(servers, campaign, family):
    log = servers[family].log("bench")
    statements = {text.strip() for kind, text in log if kind in ("Query", "Prepare", "Execute")}
    assert {kind for kind, _ in log} <= {"Connect", "Query", "Prepare", "Execute", "Close stmt", "Quit"}
    assert any(text.startswith("UPDATE sbtest") for text in statements)
    assert [text[:100] for text in statements if not ALLOWED.match(text)] == []
    assert [text[:100] for text in statements if re.search(r"\b(mysql|sys|performance_schema)`?\.", text)] == []
    changed = set(servers[family].root("SHOW GLOBAL VARIABLES")) ^ set(campaign[3][family])
    assert not {name for name, _ in changed if "gtid" not in name}


def test_the_password_is_in_no_result_and_on_no_command_line(campaign):
    folder, output, processes, _ = campaign
    assert any("sysbench" in line for line in processes)
    texts = [output, *processes, *(path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file())]
    assert not [text[:200] for text in texts if SECRET in text or SECRET.encode().hex() in text]


def test_results_say_that_it_is_not_pinned_and_was_not_restarted(campaign):
    folder, output, *_ = campaign
    rows = export(folder)
    assert len(rows) == 6 and {row["status"] for row in rows} == {"ok"}
    assert len({row["dataset_fingerprint"] for row in rows}) == 1
    for text in (output, innobench("audit", folder, expect=None).stdout, (folder / "report.html").read_text()):
        assert "not pinned and was not restarted" in " ".join(text.split())
    headlines = json.loads(innobench("compare", folder, "--json").stdout)["headlines"]
    assert all("connected" in {caution["kind"] for caution in one["cautions"]} for one in headlines)


def test_a_database_with_other_tables_is_left_as_it_is(servers, tmp_path):
    server = servers["mariadb"]
    file = server.account("lived_in")
    server.root("CREATE TABLE lived_in.sbtest1 (id INT PRIMARY KEY)", "INSERT INTO lived_in.sbtest1 VALUES (7)")
    done = innobench("run", *suite(tmp_path, file), "--out", tmp_path / "out", expect=2)
    assert "did not make: table sbtest1" in done.stderr
    assert server.root("SELECT id FROM lived_in.sbtest1") == [(7,)]


def test_a_login_that_fails_says_why(servers, tmp_path):
    server = servers["mysql"]
    server.account("picky", "REQUIRE SSL")
    mistakes = {
        "Access denied": {"password": "another", "ssl-mode": "REQUIRED"},
        "needs ssl-mode": {},
        "certificate": {"ssl-mode": "VERIFY_CA", "ssl-ca": "client.pem"},
    }
    for said, options in mistakes.items():
        file = server.file("mistaken", "picky", **options)
        done = innobench("run", *suite(tmp_path, file), "--out", tmp_path / "out", expect=2)
        assert said in done.stderr and SECRET not in done.stderr


def test_a_query_log_is_refused_before_any_login(servers, tmp_path):
    file = servers["mariadb"].account("untouched")
    (tmp_path / "general.log").write_text("260101 10:00:00\t    5 Query\tDELETE FROM sbtest1\n")
    arguments = suite(tmp_path, file, workloads=[{"queries": "general.log"}])
    assert "never replayed" in innobench("run", *arguments, "--out", tmp_path / "out", expect=2).stderr
    assert not servers["mariadb"].log("untouched")
