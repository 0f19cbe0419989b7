"""What a failed probe is taken to mean, on made-up hosts, and what is then chosen."""

import pytest

from innobench.server.host.machine import Machine
from innobench.server.isolation import BACKENDS
from innobench.server.isolation.backend import Obstacle
from innobench.server.isolation.choice import Isolations
from innobench.util.errors import HostError
from support.foreign import write_files

APPARMOR = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1"}
UID_MAP = "bwrap: setting up uid map: Permission denied"
NO_NAMESPACE = "bwrap: No permissions to create new namespace, likely because the kernel does not allow it."
NEEDS_ROOT = Obstacle(cause="needs root", wrapper=[])
DENIED = Obstacle(cause="is denied", command="sudo allow-it")


def explain(tmp_path, name, output, files):
    return BACKENDS[name].explain(output, Machine(tmp_path, root=write_files(tmp_path, files)))


@pytest.mark.parametrize(
    ("output", "files", "command"),
    [
        (UID_MAP, APPARMOR, "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"),
        (
            NO_NAMESPACE,
            {"proc/sys/kernel/unprivileged_userns_clone": "0"},
            "sudo sysctl -w kernel.unprivileged_userns_clone=1",
        ),
    ],
)
def test_a_kernel_switch_that_denies_bwrap_is_named(tmp_path, output, files, command):
    assert explain(tmp_path, "bwrap", output, files).command == command


def test_a_container_on_ubuntu_is_not_told_to_change_its_hosts_kernel(tmp_path):
    obstacle = explain(tmp_path, "bwrap", NO_NAMESPACE, {**APPARMOR, ".dockerenv": ""})
    assert "--privileged" in obstacle.advice and not obstacle.command


@pytest.mark.parametrize("name", BACKENDS)
def test_an_unknown_cause_gets_no_advice(tmp_path, name):
    assert explain(tmp_path, name, "Out of memory", {**APPARMOR, ".dockerenv": ""}) is None


@pytest.mark.parametrize(
    ("obstacles", "chosen", "level", "advice"),
    [
        ({}, "nspawn", "ok", ""),
        ({"nspawn": NEEDS_ROOT}, "bwrap", "ok", ""),
        ({"nspawn": NEEDS_ROOT, "bwrap": DENIED}, "none", "warn", "sudo allow-it"),
    ],
)
def test_the_first_that_works_is_taken_and_only_none_warns(obstacles, chosen, level, advice):
    isolations = Isolations(obstacles.get)
    assert isolations.settle({""}) == chosen
    assert (isolations.finding().level, isolations.finding().advice) == (level, advice)


def test_all_that_were_chosen_and_cannot_work_are_refused_at_once():
    isolations = Isolations({"nspawn": NEEDS_ROOT, "bwrap": DENIED}.get, lambda wrapper: "sudo again")
    assert isolations.settle({"none"}) == ""
    with pytest.raises(HostError, match=r"(?s)nspawn and bwrap.*sudo again.*sudo allow-it.*--isolation none"):
        isolations.settle(set(BACKENDS))


def test_a_data_directory_that_the_server_could_not_use_rules_out_none(tmp_path):
    assert "colon" in BACKENDS["none"].refuse(tmp_path / "a:b").cause
