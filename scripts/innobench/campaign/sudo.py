"""Results that root writes for someone who used sudo."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from innobench.results.layout import CAMPAIGN_NAMES, OPTION_FILES, STAGING, SUITE_FILE, holds_server_data
from innobench.results.marks import is_marked
from innobench.results.targets import is_campaign
from innobench.util.processes import is_root

_WRITTEN_BY_A_RUN = (*CAMPAIGN_NAMES, STAGING, ".lock", "report.html", OPTION_FILES, SUITE_FILE)


def _entries(folder: Path) -> set[Path]:
    with suppress(OSError):
        return set(folder.iterdir())
    return set()


def _made_in(out: Path, before: set[Path]) -> Iterator[Path]:
    """What is new there, and a campaign's own files. Whatever else lay there keeps its owner."""
    names = _WRITTEN_BY_A_RUN if is_campaign(out) else ()
    tops = [entry for entry in _entries(out) if entry not in before or entry.name in names]
    for data in (entry for entry in before if not entry.is_symlink() and holds_server_data(entry)):
        tops += filter(is_marked, data.rglob("*"))
    for top in tops:
        yield top
        yield from () if top.is_symlink() else top.rglob("*")


@contextmanager
def giving_back(out: Path) -> Iterator[None]:
    """Leave a campaign in that user's own folder to them. Otherwise their next run could not write to results/."""
    folders = [out.resolve(), *out.resolve().parents]
    made = [folder for folder in folders if not os.path.exists(folder)]  # noqa: PTH110 (it never raises)
    owner = folders[len(made)].stat()
    theirs = is_root() and os.environ.get("SUDO_UID") == str(owner.st_uid)
    before = _entries(out)
    try:
        yield
    finally:
        for path in [*made, *_made_in(out, before)] if theirs else ():
            with suppress(OSError):
                # A second name for a file may lie anywhere, and be anyone's.
                if path.lstat().st_nlink == 1 or (path.is_dir() and not path.is_symlink()):
                    os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)
