"""Many result directories at once."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from innobench.results.packed import ending_of, first_file_in, folder_of, stem_of
from innobench.results.reader import Campaign, open_campaign
from innobench.results.verify import CAMPAIGN_NAMES, UNCHECKED
from innobench.util.errors import InputError
from innobench.util.text import count, first_lines


def _by_number(path: Path) -> list[str]:
    """So that night-9 comes before night-10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _manifest_of(folder: Path) -> bytes:
    return path.read_bytes() if (path := folder / "manifest.json").is_file() else b""


def _is_further_campaign(archive: Path, folders: Sequence[Path]) -> bool:
    """Beside result directories, an archive file may also be something else, or a copy of one of them."""
    if stem_of(archive) in {folder.name for folder in folders}:
        return False
    if not {*first_file_in(archive).parts} & {*CAMPAIGN_NAMES, *UNCHECKED}:
        return False
    manifest = _manifest_of(folder_of(archive))
    return bool(manifest) and all(manifest != _manifest_of(folder) for folder in folders)


def _campaigns_in(folder: Path) -> list[Path]:
    """One that has lost its manifest is among them, so that it is not passed over in silence."""
    if (folder / "manifest.json").exists():
        return []
    inside = [
        path for path in folder.glob("*") if any(path.glob("manifest.json")) or any(path.glob("cells/*/cell.json"))
    ]
    archives = [path for path in folder.glob("*") if ending_of(path) and path not in inside]
    return [*inside, *(path for path in archives if not inside or _is_further_campaign(path, inside))]


def campaign_folders(given: Sequence[Path]) -> list[Path]:
    """Each one once. A folder that holds result directories or their archive files stands for them."""
    found: dict[Path, Path] = {}
    for folder in given:
        for one in sorted(_campaigns_in(folder), key=_by_number) or [folder]:
            found.setdefault(one.resolve(), one)
    return list(found.values())


def each_campaign(folders: Sequence[Path]) -> Iterator[Campaign]:
    """One at a time. Those that cannot be opened are all named at the end."""
    errors = []
    for folder in folders:
        try:
            yield open_campaign(folder)
        except InputError as error:
            errors.append(error)
    if len(errors) == 1:
        raise errors[0]
    if errors:
        fixes = dict.fromkeys(line for error in errors for line in error.details)
        causes = first_lines([error.cause for error in errors], 20)
        raise InputError(f"{count(len(errors), 'folder')} cannot be opened", *causes, *fixes)
