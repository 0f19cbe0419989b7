"""Real guests, with KVM where it works and else under emulation. checks/guests has the tests that take longer."""

import json
import signal
from contextlib import suppress

import pytest

from innobench import catalogue
from innobench.catalogue import kernels
from innobench.results.counter_rows import counter_column
from innobench.results.reader import open_campaign
from support import vms
from support.command import export, in_process, innobench
from support.watching import Watched

MARIADB = "mariadb-10.11"
NO_KVM = {"INNOBENCH_NO_KVM": "1"}


@pytest.fixture(scope="module")
def image(cache):
    return catalogue.load().build_guest(kernels.DEFAULT, cache / "roots")


@pytest.fixture(scope="module")
def mysql():
    """Under emulation, 5.7 starts in a fraction of the time that later ones take."""
    with suppress(catalogue.Unavailable):
        if catalogue.load().resolve("mysql-5.7").origin == "conda-forge":
            return "mysql-5.7"
    return "mysql-8.4"


@pytest.fixture(scope="module")
def campaign(mysql, tmp_path_factory):
    return vms.crashed(tmp_path_factory.mktemp("cut"), [(MARIADB, "write"), (mysql, "sync")], vm_cpus=1)


def test_each_family_runs_on_the_pinned_kernel_with_a_clean_audit(campaign, image):
    rows, opened = export(campaign), open_campaign(campaign)
    assert sorted((row["family"], row["status"], row["isolation"], row["kernel"]) for row in rows) == [
        (family, "ok", "vm", image.release) for family in ("mariadb", "mysql")
    ]
    assert [start.vm.release for start in opened.starts.values()] == [image.release] * 2
    assert opened.manifest.closures[f"linux-{kernels.DEFAULT}"] == image.closure
    used = [counter_column(opened.text(cell, "system.csv"), "client_cpu_s") for cell in opened.cells]
    assert all(any(second > 0 for second in seconds) for seconds in used), "the guest's telemetry sees sysbench"
    audit = in_process("audit", campaign).stdout
    assert "Nothing unintended" in audit and "sysbench in the guest" in audit
    in_process("verify", campaign)


def test_a_power_cut_loses_commits_that_were_written_and_none_that_were_synced(campaign, mysql, tmp_path):
    assert vms.lost_commits(campaign)[f"{mysql} sync"] == 0
    assert vms.lost_with_write(tmp_path, MARIADB, campaign) > 0
    crashes = [json.loads(path.read_text()) for path in campaign.glob("cells/*/recovery.json")]
    assert [(crash["power_cut"], crash["acknowledged"] > 0) for crash in crashes] == [(True, True)] * 2


def test_a_reproduction_confirms_the_kernel(campaign):
    done = innobench("reproduce", campaign, "--check-only", "--json")
    closures, *_ = identities = json.loads(done.stdout)["identities"]
    assert closures["subject"] == "closures" and not any(identity["differences"] for identity in identities)


def test_the_image_builds_to_the_same_bytes_twice(image):
    nix = catalogue.load().runner
    nix.run("build", "--rebuild", "--no-link", nix.installable(f'guests."{kernels.DEFAULT}"'))
    assert (image.folder / "image").read_bytes().startswith(b"070701")


@pytest.mark.usefixtures("image")
def test_no_guest_outlives_a_killed_innobench(tmp_path):
    with Watched("run", *vms.vm_suite(tmp_path), "--out", tmp_path / "out", env=NO_KVM) as run:
        run.until("trying the configuration")
        run.child(vms.QEMU)
        run.process.send_signal(signal.SIGKILL)
        run.finish()
        run.assert_nothing_left()


def test_without_kvm_only_the_smoke_size_runs_and_nothing_is_fetched_first(tmp_path):
    refusal = innobench("run", "rw-local", "--isolation", "vm", "--out", tmp_path / "out", env=NO_KVM, expect=2).stderr
    assert "--size smoke" in refusal and "getting" not in refusal and not (tmp_path / "out").exists()
    search = innobench(
        "tune", "rw-local", "--memory=2G", "--budget=1h", "--isolation=vm", env=NO_KVM, expect=2, cwd=tmp_path
    )
    assert "cannot measure" in search.stderr
    assert "vm is emulated" in innobench("doctor", "--no-probe", "--isolation", "vm", env=NO_KVM).stdout
