"""From a suite with kernels to its virtual machines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import catalogue
from innobench.campaign import fit, vms
from innobench.campaign.forecast import estimate, memory
from innobench.campaign.planning import make_plan, with_files_moved
from innobench.cli.options import SuiteOptions
from innobench.model.host import Host
from innobench.model.manifest import Manifest
from innobench.plan.server_spec import snapshot_name
from innobench.server.isolation.choice import Isolations
from innobench.server.protocols import Survey
from innobench.util.errors import HostError, InputError
from innobench.util.units import GIB
from support.plans import SMALL, plan_of
from support.vms import in_vm


def planned(suite="rw-local", *, remote=False, shard=None, **options):
    options |= {"kernels": [options["kernels"]]} if isinstance(options.get("kernels"), str) else {}
    return make_plan(SuiteOptions(suite, **options).load(), catalogue.load(), remote=remote, shard=shard)


@pytest.fixture
def no_kvm(monkeypatch):
    monkeypatch.setenv("INNOBENCH_NO_KVM", "1")


def test_no_contender_gets_a_virtual_machine_unasked():
    assert not planned().kernels and planned(isolation="VM").kernels == ["6.12"]


def test_each_contender_runs_on_each_kernel_with_snapshots_of_its_own():
    plan = planned(engines="mariadb-10.11", kernels="6.1, linux-6.12", baseline="mariadb-10.11 on 6.12")
    old, new = plan.contenders.values()
    assert [(entry.isolation, entry.kernel, entry.label) for entry in (old, new)] == [
        ("vm", kernel, f"{old.engine.id} on {kernel}") for kernel in ("6.1", "6.12")
    ]
    assert plan.suite.baseline == new.label and snapshot_name(old, None) != snapshot_name(new, None)


def test_a_kernel_is_also_known_by_its_whole_version():
    assert planned(kernels=catalogue.load().kernels["6.1"]).kernels == ["6.1"]


def test_one_contenders_kernel_leaves_the_others_where_they_are(tmp_path):
    plan = plan_of(tmp_path, f'isolation = "bwrap"\n{SMALL}kernel = "6.1"')
    assert [(entry.isolation, entry.kernel) for entry in plan.entered] == [("bwrap", ""), ("vm", "6.1")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SMALL + "kernel = 6.10", "in quotes"),
        (SMALL + 'kernel = "6.10"', r"no kernel 6.10\s+Choose from 6.1 \(Linux"),
        (SMALL + 'kernel = "6.1"\nisolation = "nspawn"', "isolation nspawn has the host's"),
        ('kernel = "6.1"\nisolation = "none"' + SMALL, "isolation none has the host's"),
        ('vm_memory = "4G"' + SMALL, "Add --isolation vm"),
        ('vm_memory = 4\nisolation = "vm"' + SMALL, "write 1G or more"),
        ('crash = "power"\ndrill = "recovery"' + SMALL + 'kernel = "6.1"', "only a virtual machine can lose power"),
        ('crash = "kill"' + SMALL, "for the drill recovery"),
        ('network = true\nisolation = "vm"' + SMALL, "holds sysbench too"),
    ],
)
def test_what_cannot_be_honoured_is_refused(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        plan_of(tmp_path, text)


def test_another_isolation_on_the_command_line_does_not_drop_a_kernel(tmp_path):
    with pytest.raises(InputError, match="is to run on kernel"):
        plan_of(tmp_path, SMALL + 'kernel = "6.1"', keys={"isolation": "none"})


TWO_KERNELS = """
extends = "rw-local"
contenders = [{ engine = "mariadb-10.11", kernel = "6.1" }, { engine = "mariadb-10.11", kernel = "6.12" }]
"""


def test_other_engines_keep_the_kernels_of_a_suite_that_compares_them(tmp_path):
    plan = plan_of(tmp_path, TWO_KERNELS, engines="mysql-8.4,mariadb-10.11")
    assert [(entry.engine.family, entry.kernel) for entry in plan.entered] == [
        (family, kernel) for family in ("mysql", "mariadb") for kernel in ("6.1", "6.12")
    ]
    label = plan.entered[-1].label
    assert [(entry.engine, entry.kernel) for entry in plan_of(tmp_path, TWO_KERNELS, engines=label).entered] == [
        (plan.entered[-1].engine, "6.12")
    ]


def test_no_kernel_that_is_named_is_dropped(tmp_path):
    assert planned(kernels=["6.1", "6.12"]).kernels == ["6.1", "6.12"]
    with pytest.raises(InputError, match="names no kernel"):
        planned(kernels=" ")
    with pytest.raises(InputError, match="has a kernel of its own"):
        plan_of(tmp_path, SMALL + 'label = "old"\nkernel = "6.1"', kernels=["6.12"])
    with pytest.raises(InputError, match="--kernels"):
        planned(sweep=["kernel=6.1,6.12"])


def test_cpus_are_checked_against_the_guest_before_it_boots():
    with pytest.raises(HostError, match="has 1 CPU, which it numbers from 0"):
        vms.require_cpus(planned(isolation="vm", vm_cpus="1", server_cpus="1"))


@pytest.mark.usefixtures("no_kvm")
def test_neither_the_baseline_is_left_out_nor_a_rate_searched_under_emulation():
    for plan in (planned("isolation-overhead", baseline="vm"), planned(isolation="vm", size="smoke", slo="p99=1s")):
        with pytest.raises(HostError, match="cannot measure"):
            vms.settle(plan, None, catalogue.load(), print)


def test_a_command_that_needs_the_servers_files_refuses_a_virtual_machine():
    with pytest.raises(InputError, match="cannot be in a virtual machine"):
        Isolations(lambda _name: None).settle({"vm"})


def test_the_power_is_cut_only_where_every_contender_can_lose_it(tmp_path):
    assert planned("recovery", isolation="vm").suite.crash == "power"
    assert planned("recovery", isolation="vm", crash="KILL").suite.crash == "kill"
    assert plan_of(tmp_path, 'drill = "recovery"' + SMALL + 'kernel = "6.1"').suite.crash is None


@given(
    st.integers(1, 400),
    st.integers(1, 1024),
    st.sampled_from(["6.1", "6.1,6.12"]),
    st.sampled_from([("rw-local", True), ("rw-local", False), ("replica", None)]),
)
def test_a_guest_holds_its_servers_and_the_host_its_guests(gigabytes, threads, kernels, way):
    options = {"tiers": f"1G,{gigabytes + 1}G", "threads": str(threads), "kernels": kernels, "repeats": "2"}
    plan = planned(way[0], interleave=way[1], **options)
    guest, together = memory.of_a_guest(plan), way != ("rw-local", False)
    assert guest > memory.least_for_a_guest(plan) > (1 + together) * (gigabytes + 1) * GIB
    assert estimate.needs(plan, plan.cells).memory_bytes > guest * (len(plan.kernels) if way[1] else 1)
    shard = planned(way[0], interleave=way[1], shard=(2, 2), **options)
    assert memory.of_a_guest(shard) == guest


def test_a_guest_that_is_too_small_or_too_large_is_refused_with_a_size_that_fits(tmp_path):
    for size, installed in (("2G", 64), (None, 12)):
        plan = planned(isolation="vm", tiers="8G", vm_memory=size)
        survey = Survey(host=Host(name="db1", memory_bytes=installed * GIB))
        with pytest.raises(HostError, match=r"--vm-memory (\w+)") as refusal:
            fit.check(plan, estimate.needs(plan, plan.cells), survey, tmp_path, host_is_ours=False)
        advised = str(refusal.value).split("--vm-memory ")[1].split()[0].rstrip(",.")
        plan = planned(isolation="vm", tiers="8G", vm_memory=advised)
        fit.check(plan, estimate.needs(plan, plan.cells), survey, tmp_path, host_is_ours=False)


@pytest.mark.usefixtures("no_kvm")
def test_without_kvm_a_campaign_is_refused_emulated_or_rid_of_its_optional_guest():
    pins = catalogue.load()
    with pytest.raises(HostError, match="--size smoke"):
        vms.settle(planned(isolation="vm"), None, pins, print)
    assert vms.settle(planned(isolation="vm", size="smoke"), None, pins, print)[1]
    for size in ("smoke", "quick"):
        plan, emulated = vms.settle(planned("isolation-overhead", size=size), None, pins, print)
        plan = with_files_moved(plan, lambda path: path, pins)
        assert (list(plan.contenders), emulated) == (["none", "nspawn", "bwrap"], False)
        assert "vm is left out: its virtual machine needs KVM, which is turned off by INNOBENCH_NO_KVM." in plan.notes


@pytest.mark.usefixtures("no_kvm")
def test_a_campaign_that_began_with_kvm_does_not_go_on_under_emulation():
    stored = Manifest(origin="run", name="earlier", contenders=[in_vm("a")], planned=[])
    with pytest.raises(HostError, match="began with KVM"):
        vms.settle(planned(isolation="vm", size="smoke"), stored, catalogue.load(), print)
