"""Reading settings back, on the cases that a real server here cannot be made to show."""

import pytest

from innobench import settings
from innobench.settings.option_file import Line
from innobench.settings.options import Option
from innobench.settings.readback import check, same
from innobench.util.units import GIB, parse_size
from support.contenders import DEMAND, entrant, written


def obedient(contender, status=None, error_log="", limits=None, **changed):
    """A server that shows every option as it was written, but for the changed variables."""
    variables = {name: str(parse_size(v)) if v[:1].isdigit() else v for name, v in written(contender).items()}
    seen = settings.Observation(
        variables=variables | changed, status=status or {}, error_log=error_log, limits=limits or {}
    )
    return settings.verify(contender, GIB, DEMAND, seen)


@pytest.mark.parametrize(
    ("asked", "shown", "expected"),
    [
        ("2G", "2147483648", True),
        ("90", "90.000000", True),
        ("1", "ON", True),
        ("0", "ON", False),
        ("row", "ROW", True),
        ("b=off", "a=on,b=off", True),
        ("b=off", "a=off,b=on", False),
        ("utf8", "utf8mb3", True),
        ("slow.log", "/data/slow.log", True),
        ("", "TLSv1.2", False),
        ("64", "2", False),
    ],
)
def test_respelled_values(asked, shown, expected):
    assert same(asked, shown) is expected


def test_a_wrong_pool_size_is_never_tolerated():
    contender = entrant("mysql-8.4.2", tolerate=["innodb_buffer_pool_size"])
    assert obedient(contender) == []
    [mismatch] = obedient(contender, innodb_buffer_pool_size=str(GIB + 2**27))
    assert (mismatch.kind, mismatch.effective, mismatch.tolerated) == ("rounded", "1152M", False)
    assert "tolerate" not in str(settings.refusal(contender, [mismatch]))


@pytest.mark.parametrize(("named", "tolerated"), [("Innodb-Use-Native-AIO", True), ("async_io", True), ("tls", False)])
def test_a_fall_back_is_tolerated_only_by_name(named, tolerated):
    contender = entrant("mariadb-11.8.6", {"async_io": "io_uring"}, tolerate=[named])
    [mismatch] = obedient(contender, innodb_use_native_aio="OFF")
    assert mismatch.tolerated is tolerated


def test_a_build_without_native_aio_is_not_blamed_on_the_host():
    contender = entrant("mysql-8.4.2", origin="conda-forge", my_cnf={"innodb_use_native_aio": True})
    [mismatch] = obedient(contender, innodb_use_native_aio="OFF")
    assert mismatch.fix.startswith("This build has no native AIO")


def test_the_log_and_the_kernel_tell_of_fall_backs_that_variables_hide():
    refused = "[Warning] InnoDB: Failed to set O_DIRECT on file ./ibdata1; continuing anyway."
    [mismatch] = obedient(entrant("mysql-8.4.2", {"direct_io": True}), error_log=refused)
    assert (mismatch.name, mismatch.effective) == ("direct_io", "off")
    assert obedient(entrant("mysql-8.4.2", {"direct_io": "best"}), error_log=refused) == []
    [mismatch] = obedient(entrant("mariadb-11.8.6", {"direct_io": True}), limits={"direct_io": 0})
    assert (mismatch.name, mismatch.effective) == ("direct_io", "off")
    fell_back = "[Note] InnoDB: Using Linux native AIO"
    [mismatch] = obedient(entrant("mariadb-11.8.6", {"async_io": "io_uring"}), error_log=fell_back)
    assert mismatch.effective == "libaio"


def test_a_dedicated_server_may_give_way_to_the_sizes_that_are_stated():
    said = "[Warning] [MY-012358] [InnoDB] Option innodb_dedicated_server is ignored for {0} because {0} is specified."
    log = "\n".join(map(said.format, ("innodb_buffer_pool_size", "innodb_redo_log_capacity")))
    contender = entrant("mysql-8.4.2", {"redo_capacity": "1G"}, my_cnf={"innodb_dedicated_server": True})
    assert obedient(contender, error_log=log) == []
    assert [mismatch.name for mismatch in obedient(contender, error_log=log, innodb_dedicated_server="OFF")] == [
        "innodb_dedicated_server"
    ]


def test_limits_too_low_for_the_matrix_stop_the_campaign():
    [connections] = obedient(entrant("mysql-8.4.2", my_cnf={"max_connections": 10}))
    assert (connections.name, connections.requested) == ("max_connections", "16")
    [files] = obedient(entrant("mysql-8.4.2"), limits={"open_files": 100})
    assert files.name == "open_files"


@pytest.mark.parametrize(("tls", "logins", "wrong"), [(True, 4, 0), (True, 0, 1), (False, 4, 1), ("default", 4, 0)])
def test_tls_is_held_to_the_counters(tls, logins, wrong):
    before, after = {"ssl_finished_accepts": "3"}, {"ssl_finished_accepts": 3.0 + logins}
    assert len(settings.verify_traffic(entrant("mysql-8.4.2", {"tls": tls}), before, after)) == wrong


@pytest.mark.parametrize("word", ["no", "OFF", "False", "0"])
def test_every_word_for_off_means_off(word):
    assert Option("read_only", word).is_off and not Option("skip_ssl", word).is_off
    assert written(entrant("mysql-8.4.2", my_cnf={"log_bin": word}))["log_bin"] == "OFF"
    assert settings.parse({"flush_neighbors": word, "binlog": word}) == {"flush_neighbors": 0, "binlog": "off"}


@pytest.mark.parametrize(
    ("line", "variables", "error_log"),
    [
        ("big_tables = yes", {"big_tables": "OFF"}, ""),
        ("skip_big_tables = no", {"big_tables": "OFF"}, ""),
        ("enable_big_tables = no", {"big_tables": "ON"}, ""),
        ("log_bin = no", {"log_bin": "ON"}, ""),
        ("ssl = yes", {}, "[Warning] option 'ssl': boolean value 'yes' wasn't recognized. Set to OFF."),
    ],
)
def test_a_word_that_the_server_reads_otherwise_is_caught(line, variables, error_log):
    seen = settings.Observation(variables=variables, error_log=error_log)
    assert check(Line(line).option, seen).kind == "differs"
