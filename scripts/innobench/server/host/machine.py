"""The kernel's view of a machine, read through one root so that tests can make up another."""

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from innobench.server.host.probe import Probe, probe_disk
from innobench.server.host.topology import Cpu, read_topology


@dataclass(frozen=True)
class Mount:
    point: str
    file_system: str
    source: str
    options: frozenset[str]
    device_number: str


def _unescape(text: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), text)


@dataclass
class Machine:
    data_dir: Path
    root: Path = Path("/")
    probing: bool = True
    allowed_cpus: set[int] = field(default_factory=lambda: os.sched_getaffinity(0))

    def text(self, path: str | Path) -> str | None:
        """A file of /proc or /sys, or None where the kernel, a container or a sandbox does not show it."""
        try:
            return (self.root / path).read_text(errors="replace").strip()
        except OSError:
            return None

    def number(self, path: str | Path) -> int | None:
        text = self.text(path) or ""
        return int(text) if text.isdecimal() else None

    def sysctl(self, name: str) -> int | None:
        return self.number(f"proc/sys/{name.replace('.', '/')}")

    def selected(self, path: str | Path) -> str | None:
        """The bracketed word of a file like `always [madvise] never`."""
        match = re.search(r"\[(.+?)\]", self.text(path) or "")
        return match[1] if match else None

    def fields(self, path: str) -> dict[str, str]:
        """A file of `name: value` lines. Of a repeated name, the first counts."""
        rows = (line.partition(":") for line in reversed((self.text(path) or "").splitlines()))
        return {name.strip(): value.strip() for name, _, value in rows}

    def meminfo(self, name: str) -> int | None:
        value = self.fields("proc/meminfo").get(name)
        return int(value.split()[0]) * 1024 if value else None

    @cached_property
    def topology(self) -> list[Cpu]:
        return read_topology(self.root, self.allowed_cpus)

    @cached_property
    def disk_dir(self) -> Path:
        """The data directory, or else its nearest ancestor that exists."""
        wanted = self.data_dir.resolve()
        return next(folder for folder in (wanted, *wanted.parents) if os.access(folder, os.F_OK) and folder.is_dir())

    @cached_property
    def mount(self) -> Mount | None:
        """The data directory's mount: the longest mount point above it, and of equal ones the last mounted."""
        found = None
        for line in (self.text("proc/self/mountinfo") or "").splitlines():
            mount, _, source = (part.split(" ") for part in line.partition(" - "))
            if len(mount) < 6 or len(source) < 3 or not self.disk_dir.is_relative_to(point := _unescape(mount[4])):
                continue
            if found is None or len(point) >= len(found.point):
                options = frozenset(f"{mount[5]},{source[2]}".split(","))
                found = Mount(point, source[0], _unescape(source[1]), options, mount[2])
        return found

    @cached_property
    def disk(self) -> Path | None:
        """The sysfs folder of the whole disk under the data directory."""
        if self.mount is None:
            return None
        # btrfs mounts carry a made-up device number, so the source's name is tried as well.
        by_name = f"sys/class/block/{Path(os.path.realpath(self.mount.source)).name}"
        for link in (f"sys/dev/block/{self.mount.device_number}", by_name):
            if (folder := self.root / link).is_dir():
                folder = folder.resolve()
                return folder.parent if (folder / "partition").exists() else folder
        return None

    @cached_property
    def probe(self) -> Probe | None:
        return probe_disk(self.disk_dir) if self.probing else None
