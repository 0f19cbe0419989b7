"""The maintainer's commands in scripts/pins. checks/host/test_pins.py has those that need gpg or a server."""

import datetime
import hashlib
import json
import re
import runpy

import pytest

from support.vendors import PROJECT, vendors

__all__ = ["vendors"]

HASH, OTHER = "ab" * 32, "cd" * 32
FOLDER = "mariadb-{0}/bintar-linux-systemd-x86_64"
FILE = "mariadb-{0}-linux-systemd-x86_64.tar.gz"


def publish_mariadb(vendors, version, text):
    vendors.publish(f"{FOLDER}/sha256sums.txt".format(version), text.replace("FILE", FILE.format(version)))


@pytest.mark.parametrize(
    "text",
    [
        f"{HASH}  FILE\n",
        f"\ufeff{HASH.upper()} *FILE\r\n",
        f"{OTHER}  FILE.asc\n{OTHER}  debug-FILE\n{HASH}  ./FILE",
    ],
)
def test_mariadbs_checksum_becomes_a_pin_in_its_place(vendors, text):
    publish_mariadb(vendors, "11.4.99", text)
    before = vendors.pins("mariadb")
    assert "check.py mariadb-11.4.99-vendor" in vendors.add("MariaDB-11.4.99")
    pins = vendors.pins("mariadb")
    assert list(pins)[list(pins).index("11.4.99") + 1].startswith("11.8.")
    new = pins.pop("11.4.99")
    assert (new["urls"], new["sha256"]) == ([f"{vendors.site}/{FOLDER}/{FILE}".format("11.4.99")], HASH)
    assert pins == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<html>Not found</html>", "has no SHA-256"),
        (f"{HASH[:32]}  FILE", "has no SHA-256"),
        (f"{HASH}{HASH}  FILE", "has no SHA-256"),
        (f"{HASH}  other.tar.gz", "has no SHA-256"),
        (f"{HASH}  FILE\n{OTHER}  FILE", "more than one"),
    ],
)
def test_anything_but_one_sha256_of_that_file_pins_nothing(vendors, text, cause):
    publish_mariadb(vendors, "11.4.99", text)
    assert cause in vendors.add("mariadb-11.4.99", expect=2)


def test_percona_gives_the_first_build_that_fits_the_libraries(vendors):
    for kind in ("2.28-minimal", "2.34-minimal", "2.35"):
        name = f"Percona-Server-9.7.99-1-Linux.x86_64.glibc{kind}.tar.gz"
        vendors.publish(
            f"Percona-Server-9.7/Percona-Server-9.7.99-1/binary/tarball/{name}.sha256sum", f"{HASH}  {name}"
        )
    vendors.add("percona-server-9.7.99-1")
    assert vendors.pins("percona")["9.7.99-1"]["urls"][0].endswith("glibc2.34-minimal.tar.gz")


@pytest.mark.parametrize("algorithm", ["sha256", "sha512"])
def test_a_pinned_release_is_compared_with_its_very_file_and_never_changed(vendors, algorithm):
    urls = [f"{vendors.site}/{folder}/old.tar.gz" for folder in ("current", "archive")]
    pins = {"5.6.44": {"urls": urls, algorithm: hashlib.new(algorithm, b"server").hexdigest()}}
    (vendors.names["BINARIES"] / "mysql.json").write_text(json.dumps(pins))
    assert "no longer has" in vendors.add("mysql-5.6.44", expect=2)
    vendors.publish("archive/old.tar.gz", "another")
    assert "another hash" in vendors.add("mysql-5.6.44", expect=2)
    vendors.publish("archive/old.tar.gz", "server")
    assert f"{urls[1]} has the pinned hash" in vendors.add("mysql-5.6.44")
    assert vendors.pins("mysql") == pins


@pytest.mark.parametrize("release", ["mariadb-11.8", "percona-8.4.11", "tidb-8.0.1", "mariadb-../1.2.3", ""])
def test_only_a_whole_release_is_taken(vendors, release):
    assert "is not a release" in vendors.add(release, expect=2)


def test_a_release_that_is_not_published_is_told_from_a_site_that_is_down(vendors):
    assert "the vendor has none" in vendors.add("mariadb-11.4.99", expect=2)
    vendors.names["MARIADB"] = vendors.site.replace("http:", "https:")
    assert "cannot download" in vendors.add("mariadb-11.4.99", expect=2)


def test_each_pin_has_one_hash_of_its_own_and_says_where_that_is_from():
    pins = [pin for path in (PROJECT / "engines/binaries").iterdir() for pin in json.loads(path.read_text()).values()]
    hashes = [pin[kind] for pin in pins for kind in ("sha256", "sha512") if kind in pin]
    assert len(set(hashes)) == len(hashes) == len(pins)
    assert all(re.fullmatch(r"([0-9a-f]{64}){1,2}", digest) for digest in hashes)
    assert all(pin["hash_from"] and len({url.rpartition("/")[2] for url in pin["urls"]}) == 1 for pin in pins)


@pytest.mark.parametrize(("branch", "last_day"), [("nixos-25.11", "2026-06-30"), ("nixos-26.05", "2026-12-31")])
def test_a_branch_of_nixpkgs_rots_the_day_after_its_support_ends(tmp_path, branch, last_day):
    fault = runpy.run_path(str(PROJECT / "scripts/pins/check.py"))["nixpkgs_fault"]
    (lock := tmp_path / "flake.lock").write_text(json.dumps({"nodes": {"nixpkgs": {"original": {"ref": branch}}}}))
    day = datetime.date.fromisoformat(last_day)
    assert not fault(lock, day)
    assert f"{branch} has had no support" in fault(lock, day + datetime.timedelta(1))
