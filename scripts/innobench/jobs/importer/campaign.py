"""One import from end to end. The campaign appears whole or not at all, and the source is only read."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from innobench.jobs.importer import names
from innobench.jobs.importer.hints import Hints, matches
from innobench.jobs.importer.notices import Notices
from innobench.jobs.importer.placing import Placer
from innobench.jobs.importer.sifting import sift
from innobench.jobs.importer.sorting import sort_out
from innobench.jobs.importer.source import list_files, looks_like_campaign
from innobench.jobs.importer.writing import CampaignWriter
from innobench.model.cell import Cell, CellKey
from innobench.model.manifest import Manifest
from innobench.results.targets import check_place
from innobench.util.errors import InputError
from innobench.util.text import first_names, printable

NOTES_FILE = "inputs/import-notes.txt"
# The report shows a manifest's notes, and a badly damaged archive must not bury its findings.
_MOST_NOTES = 40
_ASKS = {
    "--engine": "Name the engine with --engine mysql-8.4.8, or for some files with --engine 'PATTERN=mysql-8.4.8'.",
    "--tier": "Give the buffer pool size with --tier 12G, or for some files with --tier 'PATTERN=12G'.",
}


@dataclass(frozen=True)
class Imported:
    """`questions` asks for the options that would place the runs that had to be left out.

    `guessed` has the workloads that were named after their paths.
    """

    manifest: Manifest
    cells: list[Cell]
    notices: Notices
    questions: list[str]
    guessed: set[str]


def import_logs(source: Path, out: Path, hints: Hints, *, name: str = "", description: str = "") -> Imported:
    check_place(out)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists and is not an empty folder", "Give --out a new folder.")
    if looks_like_campaign(source):
        raise InputError(f"{source} is already a campaign", "Give it to report, audit or export as it is.")
    out = out.resolve()
    home = out if out.exists() else next(parent for parent in out.parents if parent.exists())
    with tempfile.TemporaryDirectory(prefix=".innobench-import-", dir=home) as scratch:
        draft = Path(scratch, "campaign")
        imported = _build(source, Path(scratch), draft, hints, name, description)
        if out.exists():
            # The folder may be someone's working directory or a mount, so it stays. The manifest makes it a campaign.
            for part in sorted(draft.iterdir(), key=lambda part: part.name == "manifest.json"):
                part.rename(out / part.name)
        else:
            out.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(out)
    return imported


def _build(source: Path, scratch: Path, draft: Path, hints: Hints, name: str, description: str) -> Imported:
    notices = Notices()
    files = list_files(source, scratch, notices)
    hints.check_patterns([file.name for file in files])
    wanted = [file for file in files if not any(matches(pattern, file.name) for pattern in hints.exclude)]
    found = sort_out(wanted)
    logs, servers, attachments = found.logs, found.servers, found.attachments

    folder = source.resolve() if source.is_dir() else source.resolve().parent
    archived = any(file.path.parent == scratch for file in files)
    placer = Placer([source.name] if archived else folder.parts, hints, servers)
    runs = sift(placer.place_all(logs), hints, notices)
    questions = []
    for option, untold in sorted(placer.untold.items()):
        questions += [f"the {option[2:]} of {first_names(untold, 5)} cannot be told", _ASKS[option]]
    if not runs and questions:
        raise InputError(*questions, *notices.damage_lines()[:20])
    if not any(
        run.log.run.version or run.log.run.started or names.is_percona_log(run.log.file.name) for run, _ in runs
    ):
        causes = [f"{log.name}: {printable(log.cause)}" for log in logs]
        raise InputError(
            f"{source} holds no sysbench run that can be imported",
            *(notices.damage_lines() or causes)[:20],
            "Give a folder or an archive with the output of `sysbench ... run`.",
        )

    campaign = CampaignWriter(draft, found.machines, hints.dataset_bytes)
    log_folders = {log.file.name.parent for log in logs}
    for run, repeat in runs:
        campaign.add(run, repeat, attachments.take(run, log_folders))
    for option, untold in placer.untold.items():
        for log_name in untold:
            notices.damaged(log_name, f"left out: its {option.removeprefix('--')} cannot be told (see {option})")
    for file in [*servers.unused(), *attachments.unused()]:
        file.damaged("left out: by its name and folder, it belongs to no imported run")
    found.machines.note_unused()
    manifest = _manifest(campaign, source, name, description, hints, notices)
    campaign.writer.write_manifest(manifest)
    (draft / NOTES_FILE).parent.mkdir()
    campaign.writer.write(NOTES_FILE, "".join(f"{line}\n" for line in notices.every_line()))
    campaign.writer.seal()
    return Imported(manifest, campaign.cells, notices, questions, {run.workload for run, _ in runs if run.guessed})


def _manifest(
    campaign: CampaignWriter, source: Path, name: str, description: str, hints: Hints, notices: Notices
) -> Manifest:
    """It has no date, so the same logs always give the same bytes."""
    origin = printable(source.resolve().name)
    damage = notices.damage_lines()
    more = f"{len(damage) - _MOST_NOTES} more notes on damaged files are in {NOTES_FILE}."
    return Manifest(
        format=1 if campaign.usual_forms else 4,
        origin="import",
        name=printable(name) or re.sub(r"(\.tar)?\.(t?[gx]z|t?bz2|tar|zip|txt|log)$", "", origin) or "import",
        description=printable(description) or f"Imported from {origin}.",
        contenders=sorted(
            campaign.contenders.values(),
            key=lambda contender: (contender.engine.family, contender.engine.release, contender.id),
        ),
        planned=[CellKey(**cell.model_dump(include=set(CellKey.model_fields))) for cell in campaign.cells],
        dataset_bytes=hints.dataset_bytes,
        hosts=dict(sorted(campaign.hosts.items())),
        conditions=campaign.conditions,
        notes=[*damage[:_MOST_NOTES], *([more] if damage[_MOST_NOTES:] else [])],
    )
