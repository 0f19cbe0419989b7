"""Whether two things of a kind are alike. Each caller chooses the differences that matter to it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from innobench.load import workloads
from innobench.load.workloads.options import check_options
from innobench.model.cell import Cell, CellKey
from innobench.model.contender import Contender
from innobench.model.engine import Closure
from innobench.model.host import Host
from innobench.model.manifest import Manifest
from innobench.model.stored import HostFacts, StoredSuite
from innobench.model.vm import Vm
from innobench.results import checksums
from innobench.settings.known.memory import allocators_in
from innobench.settings.model import Target
from innobench.settings.options import POOL_SIZE
from innobench.util.errors import InputError
from innobench.util.grouping import grouped
from innobench.util.text import first_lines
from innobench.util.units import exact_size, format_size, parse_size, switch

Kind = Literal["suite", "method", "workload", "plan", "files", "rows", "pin", "hash", "isolation", "settings"]
HostKind = Literal["hardware", "tuning", "speed"]

_SPEEDS = ("fsync_ms", "iops", "read_iops")
# These differ between any two moments or logins.
_PASSING = ("available_memory_bytes", "free_bytes", "open_files_hard")
# Two probes of one disk can be this far apart.
_PROBE_NOISE = 1.5


@dataclass(frozen=True)
class Difference:
    """`before` or `after` is None where that side does not have or does not know the subject."""

    kind: Kind | HostKind
    subject: str
    before: object
    after: object

    @property
    def known(self) -> bool:
        return self.before is not None and self.after is not None


def refuse(found: Sequence[Difference], cause: str, fix: str, *, wording: str = "was {}, is now {}") -> None:
    def line(difference: Difference) -> str:
        sides = ("not set" if value is None else str(value)[:100] for value in (difference.before, difference.after))
        return f"{difference.subject}: {wording.format(*sides)}"

    if found:
        raise InputError(cause, *first_lines(list(map(line, found)), 12), fix)


def values(kind: Kind | HostKind, before: object, after: object, *, name: str = "") -> list[Difference]:
    """Each place at which two nests of tables and lists differ. A key that is absent equals one that is null."""
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        parts = [(before.get(key), after.get(key), f"{name}.{key}".lstrip(".")) for key in {**before, **after}]
    elif isinstance(before, list) and isinstance(after, list) and any(isinstance(item, Mapping) for item in before):
        parts = [(*pair, f"{name}[{place}]") for place, pair in enumerate(zip_longest(before, after), 1)]
    else:
        return [] if before == after else [Difference(kind, name, before, after)]
    return [found for old, new, place in parts for found in values(kind, old, new, name=place)]


def methods(before: StoredSuite, after: StoredSuite) -> list[Difference]:
    """How cells were measured. Nothing is known of an import's method."""
    if not (before.duration and after.duration):
        return []
    sides = before, after
    lengths = values("method", *({"duration": suite.duration, "warmup": suite.warmup} for suite in sides))
    cpus = values("method", *({"server_cpus": suite.server_cpus, "client_cpus": suite.client_cpus} for suite in sides))
    replicas = values("method", before.replica, after.replica, name="replica") if before.drill and after.drill else []
    return [*(found for found in lengths if found.known), *cpus, *replicas]


def _by_content(path: Path) -> Path:
    """A file in a campaign's inputs/ has its hash at the start of its name."""
    return Path(re.sub(r"(?<=^[0-9a-f]{16})-.*", "", path.name))


def _load(suite: StoredSuite, name: str) -> dict[str, object]:
    if not (spec := suite.workload(name)):
        return {}
    spec = spec.relocated(_by_content)
    source, files = spec.script or spec.queries or spec.name, (spec.modules, spec.data_files)
    operation = spec.sql and (spec.sql, spec.values, spec.protocol or "text", spec.session, spec.setup)
    return {
        "dataset": suite.dataset and workloads.rows_key(spec, suite.dataset.relocated(_by_content)),
        "distribution": spec.distribution or suite.distribution,
        "workload": (operation or source, check_options(spec, None), files, bool(spec.drains)),
        "drill": suite.drill or "",
        "crash": suite.crash or "kill",
        "schema change": ((spec.alter or "").split(), spec.open_transaction or 0),
        **suite.unknown_keys(name),
    }


def workload(before: StoredSuite, after: StoredSuite, name: str, name_after: str = "") -> list[Difference]:
    """In what one workload really ran on and did: its `dataset`, its `distribution`, or the `workload` itself."""
    old, new = _load(before, name), _load(after, name_after or name)
    found = (Difference("workload", subject, value, new.get(subject)) for subject, value in old.items())
    return [change for change in found if change.known and change.before != change.after]


def fingerprints(cells: Iterable[Cell]) -> dict[str, str]:
    """The fingerprints that the cells of each workload and contender saw."""
    loaded = (cell for cell in cells if cell.dataset_fingerprint)
    groups = grouped(loaded, lambda cell: f"{cell.workload} on {cell.contender}")
    return {name: ", ".join(sorted({cell.dataset_fingerprint for cell in groups[name]})) for name in groups}


def rows(before: Iterable[Cell], after: Iterable[Cell]) -> list[Difference]:
    return [found for found in values("rows", fingerprints(before), fingerprints(after)) if found.known]


def _meaning(value: str) -> object:
    if (on := switch(value)) is not None:
        return int(on)
    with suppress(ValueError):
        return value if "." in value else parse_size(value)
    return value


def _settings(contender: Contender) -> dict[str, object]:
    """A my.cnf counts by the options that its engine reads from it, so its comments and layout do not."""
    options = grouped(Target(contender).raw_options, lambda option: option.variable)
    options.pop(POOL_SIZE, None)  # the tier or buffer_pool replaces it
    raw = {name: [_meaning(line.asked) for line in lines] for name, lines in options.items()}
    return {**contender.settings, **raw, "buffer_pool": contender.pool_bytes and exact_size(contender.pool_bytes)}


def _machine(vm: Vm) -> dict[str, object]:
    size = {"guest's CPUs": vm.cpus, "guest's memory": format_size(vm.memory_bytes)}
    return {"kernel": vm.release, "QEMU": vm.qemu, **size, "emulation": vm.emulated}


def contenders(before: Contender, after: Contender) -> list[Difference]:
    """In how two contenders were set up, whichever engines they have."""
    isolation = values("isolation", before.isolation or None, after.isolation or None, name="isolation")
    isolation += values("isolation", _machine(before.vm), _machine(after.vm)) if before.vm and after.vm else []
    return [*isolation, *values("settings", _settings(before), _settings(after))]


def build_of(contender: Contender) -> str:
    """The origin, with the compiler and the memory allocator where they are known."""
    # Where the compiler left no note, the C++ library that the server needs still tells one toolchain from another.
    traits = list(filter(None, [contender.build.get("compiler", "").removeprefix("not recorded; ")]))
    traits += filter(None, [allocators_in(contender.build.get("libraries", ""))])
    origin = "source" if "cmake" in contender.build else contender.engine.origin  # the same recipe builds added source
    return origin + (f" ({', '.join(traits)})" if traits else "")


def closures(before: Mapping[str, Closure], after: Mapping[str, Closure]) -> list[Difference]:
    """The store path of each name and, where that is the same, the hash of all that it refers to."""
    found = values("pin", *({name: closure.path for name, closure in side.items()} for side in (before, after)))
    for name in before:
        if name in after and before[name].path == after[name].path:
            found += values("hash", before[name].hashes, after[name].hashes)
    return list(dict.fromkeys(found))


def plans(before: Sequence[CellKey], after: Sequence[CellKey]) -> list[Difference]:
    """The first place at which two orders of cells part."""
    pairs = enumerate(zip_longest(before, after), 1)
    return [Difference("plan", f"cell {n}", a and a.id, b and b.id) for n, (a, b) in pairs if a != b][:1]


def files(before: Path, after: Path) -> list[Difference]:
    """In two folders: files by their digest, and links by their target."""

    def contents(folder: Path) -> dict[str, str]:
        found = sorted(path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
        return {str(p.relative_to(folder)): str(p.readlink()) if p.is_symlink() else checksums.digest(p) for p in found}

    old, new = contents(before), contents(after)
    return [Difference("files", n, old.get(n), new.get(n)) for n in sorted(old | new) if old.get(n) != new.get(n)]


def campaigns(before: Manifest, after: Manifest) -> list[Difference]:
    """All that must be the same for the cells of two runs to belong to one campaign."""
    sides = before, after
    found = values("suite", *({**side.suite.document(), "seed": side.seed} for side in sides))
    found += values("pin", *({"package set": side.environment and side.environment.package_set} for side in sides))
    found += values("pin", *({entry.label: entry.engine.id for entry in side.contenders} for side in sides))
    found += closures(before.closures, after.closures)
    newer = {contender.label: contender for contender in after.contenders}
    for old in before.contenders:
        changes = contenders(old, newer.get(old.label, old))
        found += [replace(change, subject=f"{change.subject} of {old.label}") for change in changes]
    return found


def speeds(name: str, before: Collection[float], after: Collection[float]) -> list[Difference]:
    """Measured figures differ only if they are further apart than two probes of one thing can be."""
    figures = [*before, *after]
    if not figures or (before and after and max(figures) <= _PROBE_NOISE * min(figures)):
        return []
    return [Difference("speed", name, joined(before), joined(after))]


def joined(items: Iterable[object]) -> str | None:
    return ", ".join(sorted({str(item) for item in items if item is not None})) or None


def hosts(before: Collection[Host], after: Collection[Host]) -> list[Difference]:
    """Where a side has several hosts, its value is all of theirs."""
    sides = before, after
    makes = [[host.make for host in side] for side in sides]
    names = dict.fromkeys(name for side in makes for make in side for name in make)
    found = values("hardware", *({name: joined(make.get(name) for make in side) for name in names} for side in makes))
    for name in HostFacts.model_fields:
        old, new = ({getattr(host.facts, name) for host in side} - {None} for side in sides)
        if name in _SPEEDS:
            found += speeds(name, old, new)
        elif name not in _PASSING:
            found += values("tuning", joined(old), joined(new), name=name)
    return found


def unlike_hardware(machines: Sequence[Host]) -> list[str]:
    """The parts in which any two of these hosts are known to differ."""
    found = (
        part for place, host in enumerate(machines) for other in machines[:place] for part in hosts([other], [host])
    )
    return list(dict.fromkeys(part.subject for part in found if part.kind == "hardware" and part.known))
