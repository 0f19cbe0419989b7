"""What each cell's telemetry shows. Parsing it is most of a report's work, so a large campaign's is cached."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from innobench.analysis import backlog, raw
from innobench.analysis.diagnosis.cell import Diagnosis, diagnose
from innobench.model.cell import Cell
from innobench.report import tracks
from innobench.results import checksums
from innobench.results.reader import Campaign
from innobench.util.errors import InputError
from innobench.util.files import write_whole
from innobench.util.paths import make_reachable, reports_cache
from innobench.util.progress import reporting
from innobench.util.units import MIB

# Less than this is parsed in a few seconds.
WORTH_CACHING = 50 * MIB


@dataclass(frozen=True)
class Inspection:
    """`stamp` changes with anything that the rest was made from."""

    stamp: str
    diagnosis: Diagnosis
    telemetry: list[tracks.Panel]
    signs: dict[backlog.Sign, str]


_STORED = TypeAdapter(dict[str, Inspection])


def inspect(campaign: Campaign, room: int) -> dict[str, Inspection]:
    """By cell id. The cache lies outside the campaign, so that a stranger's results cannot bring their own."""
    manifest = campaign.manifest
    name = hashlib.sha256(repr((manifest.name, manifest.created, [key.id for key in manifest.planned[:50]])).encode())
    file, known = reports_cache() / f"{name.hexdigest()[:32]}.json", {}
    with suppress(OSError, ValidationError):
        known = _STORED.validate_json(file.read_bytes())
    context = f"{_code_digest()} {room} {manifest.model_dump_json(exclude={'planned'})}"
    context = hashlib.sha256(context.encode()).hexdigest()
    found, size = {}, 0
    for cell in reporting(campaign.cells, len(campaign.cells), "reading cells"):
        files = _files(campaign, cell)
        size += sum(length for _, length, _ in files)
        stamp = hashlib.sha256(repr((context, cell, files, campaign.text(cell, checksums.SUMS))).encode()).hexdigest()
        run = raw.run(campaign, cell)
        if cell.id in known and known[cell.id].stamp == stamp:
            found[cell.id] = known[cell.id]
            backlog.signs.known(campaign)[cell.id] = known[cell.id].signs
        else:
            panels = tracks.of_telemetry(raw.telemetry(campaign, cell), run, room)
            found[cell.id] = Inspection(stamp, diagnose(campaign, cell), panels, backlog.signs(campaign, cell))
    if size >= WORTH_CACHING and found != known:
        with suppress(OSError, InputError):
            make_reachable(file.parent.parent)
            file.parent.mkdir(mode=0o700, exist_ok=True)
            write_whole(file, _STORED.dump_json(found), private=True)
    return found


def _files(campaign: Campaign, cell: Cell) -> list[tuple[str, int, int]]:
    """The name, size and time of each file of the cell and its start. Archives keep times to the second."""
    start, found = campaign.starts.get(cell.start or ""), []
    for owner in (cell, start) if start else (cell,):
        with os.scandir(campaign.path(owner, "")) as entries:
            states = [(entry.name, entry.stat(follow_symlinks=False)) for entry in entries]
        found += sorted((name, state.st_size, int(state.st_mtime)) for name, state in states)
    return found


@cache
def _code_digest() -> str:
    sources = sorted(Path(str(resources.files("innobench"))).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
