"""Whether the data directory is on a disk that does what a database asks of it."""

import shlex
import shutil

from innobench.server.host.checks.result import NOT_SHOWN, Result
from innobench.server.host.machine import Machine
from innobench.server.host.probe import DEPTH, PAGE
from innobench.util.units import GIB, format_size

_ENOUGH_BYTES, _ENOUGH_IOPS, _SLOW_FSYNC_MS = 20 * GIB, 1000, 5
_MOVE = "innobench run SUITE --data-dir FOLDER_ON_A_LOCAL_EXT4_OR_XFS_DISK"
_IN_MEMORY = ("tmpfs", "ramfs")
_UNFIT = {
    _IN_MEMORY: "it lives in memory, so no tier is I/O-bound and commits cost nothing",
    ("nfs", "nfs4", "cifs", "smb3", "ceph", "lustre", "gpfs", "9p", "virtiofs"): "another machine caches it",
    ("zfs", "btrfs", "bcachefs"): "it copies on write, and may serve direct I/O from its cache",
    ("overlay", "fuse", "fuseblk", "ecryptfs"): "it adds a layer of its own to every write",
}


def _in_memory(machine: Machine) -> bool:
    """Recent kernels let tmpfs accept O_DIRECT, though there is no disk behind it."""
    return machine.mount is not None and machine.mount.file_system in _IN_MEMORY


def file_system(machine: Machine) -> Result:
    if (mount := machine.mount) is None:
        return NOT_SHOWN
    barriers = not mount.options & {"nobarrier", "barrier=0"}
    result = Result(
        f"{mount.file_system} at {mount.point}",
        {"file_system": mount.file_system, "mount_point": mount.point, "write_barriers": barriers},
    )
    for kinds, why in _UNFIT.items():
        if mount.file_system.partition(".")[0] in kinds:
            return result.warn(why, _MOVE)
    remount = f"sudo mount -o remount,barrier {shlex.quote(mount.point)}"
    return result.warn_if(not barriers, "without barriers a commit does not wait for the disk", remount)


def free_space(machine: Machine) -> Result:
    total, _, free = shutil.disk_usage(machine.disk_dir)
    return Result(f"{format_size(free)} of {format_size(total)}", {"free_bytes": free, "disk_bytes": total}).warn_if(
        free < _ENOUGH_BYTES, "a snapshot for each engine, a copy and the logs may not fit", "innobench clean"
    )


def direct_io(machine: Machine) -> Result:
    if (probe := machine.probe) is None:
        return Result("not probed")
    if failure := probe.failure:
        result = Result(f"cannot write there ({failure})", {"probe_failure": failure})
        return result.warn("no server could either", _MOVE)
    works = probe.direct_io and not _in_memory(machine)
    return Result("works" if works else "refused or only pretended", {"direct_io": works}).warn_if(
        not works, "the page cache would hide a small buffer pool", _MOVE
    )


def fsync(machine: Machine) -> Result:
    if machine.probe is None or (ms := machine.probe.fsync_ms) is None:
        return Result("not probed")
    result = Result(f"{ms:g} ms (median of a 4K write and its fsync)", {"fsync_ms": ms})
    if ms <= _SLOW_FSYNC_MS:
        return result
    return result.warn(f"one thread commits at most {1000 / ms:.0f} times a second on any engine", _MOVE)


def iops(machine: Machine) -> Result:
    if (probe := machine.probe) is None or probe.iops is None or _in_memory(machine):
        return Result("not probed, which needs direct I/O")
    method = f"random {format_size(PAGE)}, {DEPTH} at a time"
    state = f"{probe.iops:,} writes and {probe.read_iops:,} reads a second ({method})"
    return Result(state, {"iops": probe.iops, "read_iops": probe.read_iops}).warn_if(
        probe.iops < _ENOUGH_IOPS,
        "a fixed I/O capacity may overrun this disk",
        "innobench run SUITE --set io_capacity=probe",
    )
