"""Host checks, on made-up /proc and /sys trees and on the machine that runs the tests."""

import json

import pytest

from innobench.server.host import survey
from innobench.server.host.machine import Machine
from innobench.server.host.probe import Probe, probe_disk
from innobench.util.units import GIB
from support.command import innobench

CPU = "sys/devices/system/cpu"
THP = "sys/kernel/mm/transparent_hugepage/enabled"
LIMITS = "Max processes  1024  {}  processes\nMax open files  1024  {}  files\n"
MOUNT = "1 0 8:1 / / rw shared:1 - {} /dev/sda1 {}\n"
FIT = {
    f"{CPU}/cpu0/cpufreq/scaling_governor": "performance",
    f"{CPU}/cpu1/cpufreq/scaling_governor": "performance",
    f"{CPU}/cpufreq/boost": "0",
    "sys/devices/system/node/node0/cpulist": "0",
    "sys/devices/system/node/node1/cpulist": "1",
    THP: "always madvise [never]",
    "proc/loadavg": "0.10 0.20 0.30 1/200 99",
    "proc/meminfo": "MemTotal: 67108864 kB\nMemAvailable: 33554432 kB\nSwapTotal: 1048576 kB",
    "proc/self/cgroup": "0::/job/step",
    "proc/self/limits": LIMITS.format("unlimited", 524288),
    "proc/self/mountinfo": MOUNT.format("xfs", "rw"),
    "proc/sys/vm/swappiness": "1",
    "proc/sys/kernel/numa_balancing": "0",
    "proc/sys/kernel/io_uring_disabled": "0",
    "proc/sys/fs/file-max": "9223372036854775807",
    "proc/sys/fs/aio-max-nr": "1048576",
    "proc/sys/net/core/somaxconn": "4096",
    "proc/sys/net/ipv4/tcp_max_syn_backlog": "4096",
}
SSD = Probe(direct_io=True, fsync_ms=0.5, iops=20_000, read_iops=40_000)


def host(root, files, probe=SSD):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    machine = Machine(root / "data", root, allowed_cpus={0, 1})
    machine.probe = probe
    return survey(machine)


def warnings(found):
    """Free space is that of the real disk, so it is left out."""
    return {f.check: f.advice for f in found.findings if f.level == "warn" and f.check != "free space"}


def test_a_tuned_host_passes_every_check(tmp_path):
    found = host(tmp_path, FIT)
    assert {finding.level for finding in found.findings if finding.check != "free space"} == {"ok"}
    assert (found.hardware["numa_nodes"], found.hardware["memory"], found.facts.iops) == ("2", "64G", 20_000)


@pytest.mark.parametrize(
    ("name", "text", "check", "command"),
    [
        (f"{CPU}/cpu1/cpufreq/scaling_governor", "powersave", "governor", "echo performance"),
        (f"{CPU}/cpufreq/boost", "1", "turbo", f"echo 0 | sudo tee /{CPU}/cpufreq/boost"),
        (f"{CPU}/intel_pstate/no_turbo", "0", "turbo", f"echo 1 | sudo tee /{CPU}/intel_pstate/no_turbo"),
        ("sys/fs/cgroup/job/cpu.max", "50000 100000", "cpu quota", "systemd-run"),
        ("proc/loadavg", "3.5 1 1 1/2 3", "load", "ps "),
        (THP, "[always] madvise never", "transparent huge pages", "echo never"),
        ("proc/sys/vm/swappiness", "60", "swap", "vm.swappiness=1"),
        ("proc/sys/kernel/numa_balancing", "1", "numa", "numa_balancing=0"),
        ("proc/sys/kernel/io_uring_disabled", "2", "io_uring", "io_uring_disabled=0"),
        ("proc/self/limits", LIMITS.format("unlimited", 20000), "open files", "--nofile=524288"),
        ("proc/self/limits", LIMITS.format(4096, 524288), "threads", "--nproc="),
        ("proc/sys/fs/aio-max-nr", "65536", "fs.aio-max-nr", "fs.aio-max-nr=1048576"),
        ("proc/sys/net/core/somaxconn", "128", "net.core.somaxconn", "somaxconn=4096"),
        ("proc/self/mountinfo", MOUNT.format("fuse.sshfs", "rw"), "file system", "--data-dir"),
        ("proc/self/mountinfo", MOUNT.format("ext4", "rw,nobarrier"), "file system", "remount,barrier /"),
    ],
)
def test_each_fault_gives_one_warning_with_its_command(tmp_path, name, text, check, command):
    found = warnings(host(tmp_path, FIT | {name: text}))
    assert list(found) == [check]
    assert command in found[check]


@pytest.mark.parametrize(
    ("probe", "checks"),
    [
        (Probe(True, 12.0, 150, 160), ["fsync", "iops"]),
        (Probe(fsync_ms=1.0), ["direct i/o"]),
        (Probe(failure="Read-only file system"), ["direct i/o"]),
    ],
)
def test_unfit_disks(tmp_path, probe, checks):
    assert list(warnings(host(tmp_path, FIT, probe))) == checks


def test_tmpfs_is_not_believed_and_the_innermost_mount_counts(tmp_path):
    (root := tmp_path / "a b").mkdir()
    inner = f"2 1 0:9 / {tmp_path}/a\\040b rw - tmpfs tmpfs rw\n3 1 0:8 / {tmp_path}/a rw - nfs x:/ rw\n"
    facts = host(root, FIT | {"proc/self/mountinfo": MOUNT.format("xfs", "rw") + inner}).facts
    assert (facts.document()["file_system"], facts.direct_io, "iops" in facts) == ("tmpfs", False, False)


@pytest.mark.parametrize(
    ("group", "folder", "limit", "usage", "cache"),
    [
        ("0::/job/step", "job", "memory.max", "memory.current", "inactive_file"),
        ("4:memory:/job/step", "memory/job", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    ],
)
def test_an_ancestor_cgroup_limits_memory(tmp_path, group, folder, limit, usage, cache):
    files = {limit: str(8 * GIB), usage: str(3 * GIB), "memory.stat": f"{cache} {GIB}", f"step/{limit}": "max"}
    files = {f"sys/fs/cgroup/{folder}/{name}": text for name, text in files.items()}
    found = host(tmp_path, FIT | files | {"proc/self/cgroup": group})
    assert (found.memory_bytes, found.facts.available_memory_bytes) == (8 * GIB, 6 * GIB)


def test_a_host_that_shows_nothing_is_unknown_and_not_unfit(tmp_path):
    found = host(tmp_path, {}, probe=None)
    assert not warnings(found)
    assert {finding.level for finding in found.findings if finding.check in ("governor", "swap", "iops")} == {"unknown"}


def test_a_probe_that_cannot_write_says_why(tmp_path):
    assert "No such file" in probe_disk(tmp_path / "absent").failure


def test_doctor_probes_this_host_and_leaves_nothing_behind(tmp_path):
    done = innobench("doctor", "--json", "--strict", "--data-dir", tmp_path / "not" / "yet", expect=None)
    found = json.loads(done.stdout)
    assert found["facts"]["fsync_ms"] >= 0 and found["facts"]["free_bytes"] > 0
    assert done.returncode == any(finding["level"] == "warn" for finding in found["findings"])
    assert list(tmp_path.iterdir()) == []
