import shlex
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.server.remote.closures import require_same
from innobench.server.remote.preflight import Facts, lacks
from innobench.server.remote.remote_host import parse_address
from innobench.server.remote.ssh import SshTarget
from innobench.util.errors import HostError, InputError

SYSTEM = "Linux x86_64"
USER = Facts(SYSTEM, "1000", "ann", "ann staff", "", "/usr/bin/nix-store", "daemon", "root ann")


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("db1", SshTarget("db1")),
        (" root@db1.example.org\n", SshTarget("db1.example.org", "root")),
        ("ann@corp@db1:2222", SshTarget("db1", "ann@corp", 2222)),
        ("ssh://root@10.0.0.2:22/", SshTarget("10.0.0.2", "root", 22)),
        ("root@fd00::2", SshTarget("fd00::2", "root")),
        ("[fd00::2]:2222", SshTarget("fd00::2", None, 2222)),
    ],
)
def test_targets_are_read_as_people_write_them(text, target):
    assert SshTarget.parse(text) == target


@pytest.mark.parametrize(
    "text", ["", "-v", "root@", "@db1", "root@-db1", "a b", "db1;x", "db1:0", "db1:99999", "db1:/srv"]
)
def test_what_is_no_target_is_refused(text):
    with pytest.raises(InputError, match="USER@HOST"):
        SshTarget.parse(text)


@given(st.text() | st.text("ab1:@-[]./ ", max_size=12))
def test_no_target_becomes_an_option_or_a_second_word(text):
    try:
        destination = SshTarget.parse(text).destination
    except InputError:
        return
    assert not destination.startswith("-")
    assert shlex.split(destination) == [destination]


def test_a_missing_ssh_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(HostError, match="OpenSSH"):
        SshTarget("db1").command(["true"])


def test_facts_are_found_among_a_login_scripts_output():
    facts = Facts.parse("Welcome\nmail? innobench-fact uid=0\r\ninnobench-fact connection=10.0.0.1 999 10.0.0.2 22\n")
    assert (facts.root, facts.address) == (True, "10.0.0.2")


@pytest.mark.parametrize(
    "change", [{}, {"trusted_users": "@staff"}, {"trusted_users": "*"}, {"trusted_users": "", "store": "own"}]
)
def test_a_trusted_user_lacks_nothing(change):
    assert lacks(replace(USER, **change), set(), SYSTEM) == []


@pytest.mark.parametrize(
    ("change", "isolations", "words"),
    [
        ({"nix_store": ""}, set(), "no Nix"),
        ({"store": ""}, set(), "Nix daemon"),
        ({"trusted_users": "root @wheel"}, set(), "extra-trusted-users = ann"),
        ({}, {"nspawn"}, "nspawn needs root"),
        ({"system": "Linux aarch64"}, set(), "Linux aarch64"),
    ],
)
def test_each_lack_is_named(change, isolations, words):
    (found,) = lacks(replace(USER, **change), isolations, SYSTEM)
    assert words in found


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        (None, (None, 0)),
        (":3307", (None, 3307)),
        ("db1-data", ("db1-data", 0)),
        (" 10.0.0.2:3307", ("10.0.0.2", 3307)),
        ("fd00::2", ("fd00::2", 0)),
        ("[fd00::2]:3307", ("fd00::2", 3307)),
    ],
)
def test_server_addresses(text, parsed):
    assert parse_address(text) == parsed


@pytest.mark.parametrize("text", ["a b", "db1:port", "db1:65536", "root@db1", "10.0.0.0/24"])
def test_what_is_no_server_address_is_refused(text):
    with pytest.raises(InputError, match="--server-address"):
        parse_address(text)


def test_another_build_under_the_same_store_path_is_refused():
    here = {"/nix/store/a-glibc": "sha256:1", "/nix/store/b-mysql": "sha256:2"}
    require_same(here, dict(here), SshTarget("db1"))
    with pytest.raises(HostError, match="b-mysql") as refusal:
        require_same(here, {**here, "/nix/store/b-mysql": "sha256:3"}, SshTarget("db1"))
    assert "a-glibc" not in str(refusal.value)
