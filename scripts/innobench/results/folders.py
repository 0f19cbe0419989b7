"""Many result directories at once."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from innobench.errors import InputError
from innobench.results.packed import ending_of
from innobench.results.reader import Campaign, open_campaign
from innobench.text import count, first_lines


def _by_number(path: Path) -> list[str]:
    """So that night-9 comes before night-10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _archives(folder: Path) -> list[Path]:
    return [] if (folder / "manifest.json").exists() else [one for one in folder.glob("*") if ending_of(one)]


def campaign_folders(given: Sequence[Path]) -> list[Path]:
    """Each one once. A folder that only holds result directories, or else archive files, stands for them."""
    found: dict[Path, Path] = {}
    for folder in given:
        inside = [] if (folder / "manifest.json").exists() else [one.parent for one in folder.glob("*/manifest.json")]
        for one in sorted(inside or _archives(folder), key=_by_number) or [folder]:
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
