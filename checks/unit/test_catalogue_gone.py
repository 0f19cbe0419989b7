"""What a user is told when a pinned file cannot be downloaded."""

import sys

import pytest

from innobench.catalogue import gone, store
from innobench.catalogue.pins import choose
from innobench.util.errors import HostError
from support.pins import pins_of

PINS = pins_of(
    """
    mysql-9.7.1:nixpkgs mysql-9.7.4-vendor:vendor mysql-9.7.4:debian mysql-9.7.4-source:source mysql-9.7.4-mine:added
    mysql-9.6.0:conda-forge
    """,
    unavailable="mysql-9.7.3:vendor",
)
NOT_FOUND = "curl: (22) The requested URL returned error: 404"
NO_FILE = "error: cannot download engine-tarball from any mirror"


def told(engine, *log):
    """After a build with this log, as Nix prints it."""
    said = [
        "error: Cannot build '/nix/store/x-download.drv'.",
        *(f"       > {line}" for line in log),
        "error: 1 failed",
    ]
    with pytest.raises(HostError) as raised:
        store.call([sys.executable, "-c", "import sys; sys.exit(sys.argv[1])", "\n".join(said)])
    return str(gone.explained(raised.value, choose(engine, PINS), PINS)).splitlines()


def left_debian(lock):
    return f"error: Debian sid no longer has libc6 2.43-1, which the lock {lock} pins", "  In a checkout, refresh it."


def test_the_same_release_is_offered_first_and_source_last():
    assert told("mysql-9.7.4", *left_debian("engines/mysql-9.7")) == [
        "mysql-9.7.4 has gone: Debian sid no longer has libc6 2.43-1, which the lock engines/mysql-9.7 pins",
        "  Use mysql-9.7.4-vendor, mysql-9.7.1 or mysql-9.7.4-source (compiled at first use) instead.",
        "  In a checkout, refresh it.",
    ]


def test_nothing_is_offered_that_needs_the_same_file():
    assert "Use mysql-9.7.1 or mysql-9.7.4-source" in told("mysql-9.7.4", *left_debian("base"))[1]


def test_no_other_series_is_offered():
    assert "No other build of mysql-9.6" in told("mysql-9.6", *left_debian("engines/mysql-9.6.0"))[1]


def test_a_vendors_file_has_gone_if_no_address_has_it():
    lines = told("mysql-9.7.4-vendor", "trying a", NOT_FOUND, "trying b", f"  0  0  0{NOT_FOUND}", NO_FILE)
    assert lines[0] == "mysql-9.7.4-vendor has gone: its vendor no longer has mysql-9.7.4-vendor.tar.gz"
    assert "Use mysql-9.7.4, " in lines[2]


@pytest.mark.parametrize(
    "answer", ["curl: (6) Could not resolve host: vendor.test", "curl: (22) The requested URL returned error: 503"]
)
def test_a_site_that_cannot_be_reached_says_nothing_about_the_file(answer):
    lines = told("mysql-9.7.4-vendor", answer, NOT_FOUND, NO_FILE)
    assert "cannot be downloaded from https://vendor.test/" in lines[0] and f"  {answer}" in lines
    assert "has gone" not in "".join(lines)


def test_another_failure_stays_as_it_is():
    assert told("mysql-9.7.4", "patchelf: no space left")[0].startswith("Cannot build")
