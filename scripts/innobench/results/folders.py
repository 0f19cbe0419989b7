"""Many result directories at once."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from innobench.results.layout import CAMPAIGN_NAMES, UNCHECKED
from innobench.results.packed import ending_of, first_file_in, folder_of, stem_of
from innobench.results.reader import Campaign, open_campaign
from innobench.util.errors import InputError
from innobench.util.paths import is_file, natural_order
from innobench.util.text import count, first_lines


def _manifest_of(folder: Path) -> bytes:
    return path.read_bytes() if is_file(path := folder / "manifest.json") else b""


def _is_another_campaign(archive: Path, folders: Sequence[Path]) -> bool:
    """Beside result directories, an archive file may also be something else, or a copy of one of them."""
    if stem_of(archive) in {folder.name for folder in folders}:
        return False
    if not {*first_file_in(archive).parts} & {*CAMPAIGN_NAMES, *UNCHECKED}:
        return False
    manifest = _manifest_of(folder_of(archive))
    return bool(manifest) and all(manifest != _manifest_of(folder) for folder in folders)


def _campaigns_in(folder: Path) -> list[Path]:
    """A campaign that has lost its manifest is included, so that the user hears of it."""
    if (folder / "manifest.json").exists():
        return []
    inside = [
        path for path in folder.glob("*") if any(path.glob("manifest.json")) or any(path.glob("cells/*/cell.json"))
    ]
    archives = [path for path in folder.glob("*") if ending_of(path) and path not in inside]
    return [*inside, *(path for path in archives if not inside or _is_another_campaign(path, inside))]


def campaign_folders(given: Sequence[Path]) -> list[Path]:
    """The campaigns that these paths name, without repetition. A folder of campaigns or archives stands for them."""
    found: dict[Path, Path] = {}
    for folder in given:
        for campaign in sorted(_campaigns_in(folder), key=lambda path: natural_order(path.name)) or [folder]:
            found.setdefault(campaign.resolve(), campaign)
    return list(found.values())


def each_campaign(folders: Sequence[Path]) -> Iterator[Campaign]:
    """Open them one at a time. Those that cannot be opened are all named in one error at the end."""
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
