"""Whether the data directory is on a disk that does what a database asks of it."""

import shlex
import shutil

from innobench.server.host.checks.check import Advice, Check, State
from innobench.server.host.machine import Machine
from innobench.server.host.probe import DEPTH, PAGE
from innobench.util.units import GIB, format_size

MOVE = "innobench run SUITE --data-dir FOLDER_ON_A_LOCAL_EXT4_OR_XFS_DISK"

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


class FileSystem(Check):
    name = "file system"

    def read(self, machine: Machine) -> State | None:
        if (mount := machine.mount) is None:
            return None
        barriers = not mount.options & {"nobarrier", "barrier=0"}
        return {"file_system": mount.file_system, "mount_point": mount.point, "write_barriers": barriers}

    def describe(self, state: State) -> str:
        return f"{state['file_system']} at {state['mount_point']}"

    def advise(self, state: State) -> Advice | None:
        for kinds, why in _UNFIT.items():
            if state["file_system"].partition(".")[0] in kinds:
                return Advice(why, MOVE)
        if not state["write_barriers"]:
            command = f"sudo mount -o remount,barrier {shlex.quote(state['mount_point'])}"
            return Advice("without barriers a commit does not wait for the disk", command)
        return None


class FreeSpace(Check):
    name = "free space"
    ENOUGH = 20 * GIB

    def read(self, machine: Machine) -> State | None:
        usage = shutil.disk_usage(machine.disk_dir)
        return {"free_bytes": usage.free, "disk_bytes": usage.total}

    def describe(self, state: State) -> str:
        return f"{format_size(state['free_bytes'])} of {format_size(state['disk_bytes'])}"

    def advise(self, state: State) -> Advice | None:
        if state["free_bytes"] >= self.ENOUGH:
            return None
        return Advice("a snapshot for each engine, a copy and the logs may not fit", "innobench clean")


class DirectIoSupport(Check):
    name = "direct i/o"
    unknown = "not probed"

    def read(self, machine: Machine) -> State | None:
        if (probe := machine.probe) is None:
            return None
        if probe.failure:
            return {"probe_failure": probe.failure}
        return {"direct_io": probe.direct_io and not _in_memory(machine)}

    def describe(self, state: State) -> str:
        if "probe_failure" in state:
            return f"cannot write there ({state['probe_failure']})"
        return "works" if state["direct_io"] else "refused or only pretended"

    def advise(self, state: State) -> Advice | None:
        if "probe_failure" in state:
            return Advice("no server could either", MOVE)
        return None if state["direct_io"] else Advice("the page cache would hide a small buffer pool", MOVE)


class Fsync(Check):
    name = "fsync"
    unknown = "not probed"
    SLOW_MS = 5

    def read(self, machine: Machine) -> State | None:
        probe = machine.probe
        return None if probe is None or probe.fsync_ms is None else {"fsync_ms": probe.fsync_ms}

    def describe(self, state: State) -> str:
        return f"{state['fsync_ms']:g} ms (median of a 4K write and its fsync)"

    def advise(self, state: State) -> Advice | None:
        if state["fsync_ms"] <= self.SLOW_MS:
            return None
        return Advice(f"one thread commits at most {1000 / state['fsync_ms']:.0f} times a second on any engine", MOVE)


class Iops(Check):
    name = "iops"
    unknown = "not probed, which needs direct I/O"
    FEW = 1000

    def read(self, machine: Machine) -> State | None:
        if (probe := machine.probe) is None or probe.iops is None or _in_memory(machine):
            return None
        return {"iops": probe.iops, "read_iops": probe.read_iops}

    def describe(self, state: State) -> str:
        method = f"random {format_size(PAGE)}, {DEPTH} at a time"
        return f"{state['iops']:,} writes and {state['read_iops']:,} reads a second ({method})"

    def advise(self, state: State) -> Advice | None:
        if state["iops"] >= self.FEW:
            return None
        return Advice("a fixed I/O capacity may overrun this disk", "innobench run SUITE --set io_capacity=probe")
