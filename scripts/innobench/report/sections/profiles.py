"""Why a server is slow: its longest waits and a flame graph, from runs that are never measurements."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from innobench.grouping import grouped
from innobench.report import flame, words
from innobench.report.document import Block, Flame, Fold, Group, Row, Section, Table, Text
from innobench.report.source import Source
from innobench.report.study import Study
from innobench.results.model import CellKey
from innobench.text import count
from innobench.units import format_size

PLACE = 80

_TOP_WAITS = 10
_KINDS = {"mutex": "Longest mutex and lock waits", "io": "Longest file I/O waits"}
# About 80 bytes each, shared among all profiles.
_FRAMES, _MOST_FRAMES = 16_000, 1500
_METHOD = (
    "Profiling slows a server, so these are separate runs that count in no other figure. Waits come from the "
    "Performance Schema and are summed over all threads; engines do not instrument the same ones."
)


def build(study: Study) -> Section:
    folders = [(one, folder) for one in study.sources for folder in sorted(one.campaign.root.glob("profiles/*/"))]
    most = min(_FRAMES // max(len(folders), 1) + 1, _MOST_FRAMES)
    experiments = {(one.source, one.scenario, one.workload): one for one in study.experiments}
    blocks: list[Block] = []
    profiles = []
    for source, folder in folders:
        if key := _key(source, folder):
            profiles.append((source, folder, key, study.contender(source, key.contender)))
        else:
            blocks.append(Text(f"profiles/{folder.name}/cell.json cannot be read.", "warning"))
    profiles.sort(key=lambda one: (one[0].index, *_place(one[2]), one[3].index))
    for source, folder, key, contender in profiles:
        place = f"{format_size(key.buffer_pool_bytes)} pool, {count(key.threads, 'thread')}"
        title = f"{contender.label}: {key.workload}, {place}" + (f", {key.rate:,} TPS offered" if key.rate else "")
        fold = Fold(title, list(_profile(source, folder, title, most)), open=not blocks)
        experiment = experiments.get((source, key.scenario, key.workload))
        blocks.append(Group([fold], experiment, key.buffer_pool_bytes, contender))
    return Section("profiles", "Profiles", [Text(_METHOD, "note"), *blocks] if blocks else [], filtered=True)


def _place(key: CellKey) -> tuple[str, int, int, int]:
    return key.workload, key.buffer_pool_bytes, key.threads, key.rate or 0


def _key(source: Source, folder: Path) -> CellKey | None:
    try:
        key = CellKey.model_validate_json(source.campaign.read(folder / "cell.json") or "")
    except ValidationError:
        return None
    return key if key.contender in source.campaign.contenders else None


def _profile(source: Source, folder: Path, title: str, most: int) -> Iterator[Block]:
    read = source.campaign.read
    kinds = grouped(_waits(read(folder / "waits.csv") or ""), lambda wait: wait[0])
    for kind, caption in _KINDS.items():
        if top := sorted(kinds.get(kind, []), key=lambda wait: -wait[3])[:_TOP_WAITS]:
            rows = [
                Row([event, words.number(seconds), f"{waits:,}", words.number(1e6 * seconds / waits)])
                for _, event, waits, seconds in top
            ]
            yield Table(caption, ["Event", "Seconds", "Count", "Mean, µs"], rows, (1, 2, 3))
    if frames := flame.layout(read(folder / "stacks.folded") or "", most):
        yield Flame(f"CPU time of {title}", frames)
    if notes := (read(folder / "notes.txt") or "")[:2000].strip():
        yield Text(notes, "note")
    elif not (kinds or frames):
        yield Text("This profile holds neither waits nor stacks.", "note")


def _waits(text: str) -> Iterator[tuple[str, str, int, float]]:
    for line in text.splitlines():
        try:
            kind, event, waits, seconds = next(csv.reader([line]))
            if 0 < int(waits) < 2**64 and math.isfinite(float(seconds)):
                yield kind, event[:200], int(waits), float(seconds)
        except (ValueError, csv.Error):
            continue
