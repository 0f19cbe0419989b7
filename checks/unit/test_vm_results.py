"""What is said of results from virtual machines."""

import pytest

from innobench.analysis.audit.checks import audit
from innobench.analysis.compare.verdicts import compare
from innobench.model.contender import Swept
from innobench.model.manifest import LEFT_OUT
from innobench.model.vm import NO_KVM
from innobench.util.units import GIB
from support.command import export, in_process
from support.drills import crash, thrice
from support.synthetic import Measured, write_campaign
from support.vms import in_vm


def campaign_of(root, speeds, *, repeats=4, manifest=None, **cell):
    cells = [
        Measured(contender, tps * (1 + repeat / 1000) * threads, threads, repeat, **cell)
        for contender, tps in speeds
        for threads in (1, 4)
        for repeat in range(1, repeats + 1)
    ]
    return write_campaign(root, cells, format=8, **manifest or {})


def test_two_kernels_get_a_verdict_and_the_audit_names_them(tmp_path):
    campaign = campaign_of(tmp_path, [(in_vm("old", "6.1.9"), 1000), (in_vm("new", "6.12.9"), 500)])
    assert compare(campaign).headlines[0].verdict == "slower"
    assert {(row["contender"], row["kernel"]) for row in export(tmp_path)} == {("old", "6.1.9"), ("new", "6.12.9")}
    assert [(found.subject, found.reason) for found in audit(campaign).differences] == [("kernel", "asked")]


@pytest.mark.parametrize("repeats", [1, 4])
def test_emulated_timings_get_no_verdict_anywhere(repeats, tmp_path):
    values = {"200": 1000, "400": 100}
    speeds = [
        (in_vm(value, emulated=True).changed(sweep=Swept.of("one", {"io_capacity": value})), tps)
        for value, tps in values.items()
    ]
    comparison = compare(campaign_of(out := tmp_path / "out", speeds, repeats=repeats))
    assert not (comparison.headlines or comparison.points or comparison.sweep)
    assert {row["emulated"] for row in export(out)} == {"True"}
    assert "emulation" in in_process("compare", out, "--fail-if-slower", "5%", expect=3).stdout
    in_process("report", out, "--out", tmp_path / "report.md")
    page = (tmp_path / "report.md").read_text()
    assert "no measurement" in page
    assert not [word for word in ("Key findings", "leads by", "ahead by", " slower", " faster") if word in page]


def test_an_emulated_campaign_is_not_set_against_a_measured_one(tmp_path):
    nights = [
        campaign_of(tmp_path / name, [(in_vm("a", emulated=emulated), tps)], manifest={"created": f"2026-01-0{name}"})
        for name, emulated, tps in (("1", False, 1000), ("2", False, 1000), ("3", True, 50))
    ]
    assert not compare(nights[0], nights[2]).points and not compare(nights[2], nights[0]).points
    said = in_process("history", tmp_path, "--out", tmp_path / "history.html", expect=3)
    assert "emulation" in said.output


def test_another_kernel_in_a_later_campaign_is_named(tmp_path):
    before, after = (campaign_of(tmp_path / name, [(in_vm("a", name), 1000)]) for name in ("6.1.9", "6.12.9"))
    assert "a ran with kernel 6.12.9, before 6.1.9." in compare(before, after).notes


@pytest.mark.parametrize(
    "reported", [{"release": "5.4.0"}, {"cpus": 2}, {"memory_bytes": 4 * GIB}, {"file_system": "xfs"}]
)
def test_a_guest_that_was_not_as_planned_fails_the_audit(reported, tmp_path):
    campaign_of(tmp_path, [(in_vm("a"), 1000)], reported=reported)
    assert "not the one that was planned" in in_process("audit", tmp_path, expect=1).stdout


def test_guests_of_unequal_size_fail_the_audit(tmp_path):
    campaign = campaign_of(tmp_path, [(in_vm("a"), 1000), (in_vm("b", cpus=8), 1000)])
    assert [found.subject for found in audit(campaign).unintended] == ["guest's number of CPUs"]


def test_a_guest_with_fewer_cpus_than_its_rival_on_the_host_is_named(tmp_path):
    campaign = campaign_of(tmp_path, [("mariadb-10.11.18", 1000), (in_vm("b"), 1000)])
    assert ("number of CPUs", "asked") in [(found.subject, found.reason) for found in audit(campaign).differences]


def test_a_comparison_names_the_guest_that_was_left_out(tmp_path):
    note = f"g{LEFT_OUT}{NO_KVM}, which has no /dev/kvm."
    speeds = [("mariadb-10.11.18", 1000), ("mariadb-10.11.19", 1000)]
    campaign_of(tmp_path, speeds, manifest={"notes": [note]})
    assert note in in_process("compare", tmp_path, "--fail-if-slower", "5%").stdout


def test_a_power_cut_is_not_compared_with_a_kill(tmp_path):
    def drilled(how):
        cells = [Measured(in_vm("a"), 1000, repeat=n, files=files) for n, files in enumerate(thrice(crash, 2), 1)]
        suite = {"drill": "recovery", "crash": how, "duration": 10, "workloads": [{"name": "oltp_read_write"}]}
        return write_campaign(tmp_path / str(how), cells, suite=suite, format=8)

    cut, killed, unstated = map(drilled, ("power", "kill", None))
    assert {gap.reason for gap in compare(killed, cut).gaps} == {"the suites differ in their crash"}
    assert compare(unstated, killed).points
