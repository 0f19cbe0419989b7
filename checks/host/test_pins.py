"""The maintainer's commands in scripts/pins, with real gpg and real servers."""

import hashlib
import json
import subprocess
import sys
import tempfile

import pytest

from innobench import catalogue
from innobench.catalogue import added
from innobench.catalogue.pins import Input
from support.vendors import PROJECT, vendors

__all__ = ["vendors"]

PATH = "archives/mysql-9.7/mysql-9.7.99-linux-glibc2.28-x86_64-minimal.tar.xz"


@pytest.fixture(scope="module")
def gpg():
    """Its agent's socket needs a short path."""
    with tempfile.TemporaryDirectory() as home:

        def run(*arguments):
            command = ["gpg", "--homedir", home, "--batch", "--yes", "--passphrase", "", *arguments]
            return subprocess.run(command, capture_output=True, check=True).stdout

        yield run
        subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)


def publish_signed(vendors, gpg, name, *, expiry="never", when=()):
    """Returns the fingerprint of a new key, which the site has as the vendor's."""
    made = gpg(*when, "--status-fd", "1", "--quick-generate-key", name, "ed25519", "sign", expiry)
    fingerprint = made.decode().partition("KEY_CREATED P ")[2].split()[0]
    file = vendors.publish(PATH, "the server")
    gpg(*when, "--local-user", fingerprint, "--armor", "--detach-sign", file)
    vendors.publish("key", gpg("--armor", "--export", fingerprint))
    return fingerprint


def test_mysql_is_pinned_only_with_a_good_signature_by_the_known_key(vendors, gpg):
    fingerprint = publish_signed(vendors, gpg, "current")
    assert "no good signature" in vendors.add("mysql-9.7.99", expect=2)
    vendors.names["MYSQL_FINGERPRINT"] = fingerprint
    vendors.publish(PATH, "another server")
    assert "no good signature" in vendors.add("mysql-9.7.99", expect=2)
    vendors.publish(PATH, "the server")
    vendors.add("mysql-9.7.99")
    pin = vendors.pins("mysql")["9.7.99"]
    assert pin["sha256"] == hashlib.sha256(b"the server").hexdigest() and pin["urls"][1] == f"{vendors.site}/{PATH}"


def test_a_key_that_has_expired_pins_nothing(vendors, gpg):
    past = ("--faked-system-time", "20200101T000000!")
    vendors.names["MYSQL_FINGERPRINT"] = publish_signed(vendors, gpg, "expired", expiry="1y", when=past)
    assert "no good signature" in vendors.add("mysql-9.7.99", expect=2)


def check(*arguments):
    return subprocess.run(
        [sys.executable, PROJECT / "scripts/pins/check.py", *arguments], capture_output=True, text=True, check=False
    )


def test_the_check_tells_an_engine_that_works_from_one_that_does_not(tmp_path, monkeypatch):
    monkeypatch.setenv("INNOBENCH_ENGINES", str(tmp_path))
    known = catalogue.load()
    stock = known.resolve("mariadb-10.11")
    lost = Input(name="engine-tarball", hash=f"sha256-{'A' * 43}=", kind="tarball")
    added.write(catalogue.Pin(engine=stock.changed(id=f"{stock.id}-lost", origin="added"), input=lost))
    assert sorted(json.loads(check("--list").stdout)) == sorted(["nixpkgs", *(pin.engine.id for pin in known.shipped)])

    done = check(stock.id)
    assert (done.returncode, done.stdout) == (0, f"- {stock.id} works.\n")
    done = check(f"{stock.id}-lost", stock.id)
    assert done.returncode == 1
    assert f"{stock.id}-lost does not work" in done.stdout and "add-this-again" in done.stdout
    assert done.stdout.endswith(f"- {stock.id} works.\n")
