"""The four things that must repeat bit for bit: closures, my.cnf files, the order of cells, and the rows."""

import difflib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from innobench.engine import Closure, Record
from innobench.reproduce.original import hashes_of
from innobench.results.model import CellKey
from innobench.results.reader import Campaign
from innobench.units import exact_size

# The values that a campaign saw for each name. More than one means that it disagreed with itself.
Seen = Mapping[str, set[str]]


class Identity(Record):
    """`compared` counts what was set side by side, since no differences among nothing would confirm nothing."""

    subject: str
    compared: int
    unit: str
    differences: list[str]

    @property
    def confirmed(self) -> bool:
        return self.compared > 0 and not self.differences


def closures(recorded: Mapping[str, Closure], rebuilt: Mapping[str, Closure]) -> Identity:
    differences = []
    for name, closure in recorded.items():
        if name not in rebuilt:
            differences.append(f"{name} is not there")
        elif rebuilt[name].path != closure.path:
            differences.append(f"{name} is {rebuilt[name].path}, and was {closure.path}")
        else:
            before, now = hashes_of(closure), hashes_of(rebuilt[name])
            differences += [
                f"{path} is {now.get(path, 'absent')}, and was {before.get(path, 'absent')}"
                for path in sorted({*before, *now})
                if before.get(path) != now.get(path)
            ]
    compared = len(hashes_of(*recorded.values()))
    return Identity(
        subject="closures", compared=compared, unit="store paths", differences=[*dict.fromkeys(differences)]
    )


def configs_of(campaign: Campaign) -> Seen:
    """What the servers were started with, under the names that `plan --configs` gives."""
    seen = defaultdict(set)
    for start in campaign.starts.values():
        if (text := campaign.text(start, "my.cnf")) is not None:
            seen[f"{start.contender}_{exact_size(start.buffer_pool_bytes)}.cnf"].add(text)
    return seen


def configs(recorded: Seen, again: Seen) -> Identity:
    shared = sorted(recorded.keys() & again.keys())
    differences = [
        f"{name}: {line.rstrip()}"
        for name in shared
        for before in sorted(recorded[name])
        for now in sorted(again[name])
        for line in difflib.ndiff(before.splitlines(keepends=True), now.splitlines(keepends=True))
        if line[0] in "+-"
    ]
    return Identity(subject="my.cnf", compared=len(shared), unit="files", differences=differences)


def order(recorded: Sequence[CellKey], again: Sequence[CellKey]) -> Identity:
    differences = [
        f"cell {place} is {now.id if now else 'absent'}, and was {before.id if before else 'absent'}"
        for place, (before, now) in enumerate(zip_longest(recorded, again), 1)
        if before != now
    ]
    return Identity(subject="cell order", compared=len(recorded), unit="cells", differences=differences[:1])


def _fingerprints(campaign: Campaign) -> Seen:
    seen = defaultdict(set)
    for cell in campaign.cells:
        if cell.dataset_fingerprint:
            seen[f"{cell.workload} on {cell.contender}"].add(cell.dataset_fingerprint)
    return seen


def dataset(original: Campaign, rerun: Campaign) -> Identity:
    before, now = _fingerprints(original), _fingerprints(rerun)
    shared = sorted(before.keys() & now.keys())
    differences = [
        f"{name}: the rows' fingerprint is {', '.join(sorted(now[name]))}, and was {', '.join(sorted(before[name]))}"
        for name in shared
        if before[name] != now[name]
    ]
    return Identity(subject="dataset", compared=len(shared), unit="fingerprints", differences=differences)
