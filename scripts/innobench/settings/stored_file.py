"""The copy of a user's my.cnf that a campaign keeps."""

import tempfile
from functools import cache
from pathlib import Path

from innobench.settings.includes import flatten, read_my_cnf
from innobench.settings.option_file import lines_of, text_of
from innobench.settings.production import adopt_lines


@cache
def _drafts() -> tempfile.TemporaryDirectory[str]:
    """Lasts as long as the process."""
    return tempfile.TemporaryDirectory(prefix="innobench-")


def as_stored(path: Path, *, includes: bool) -> Path:
    """A file of the same name that needs no other, and has only the lines that a measured server gets."""
    if not path.is_file():
        return path
    text = text_of(adopt_lines(flatten(path) if includes else lines_of(read_my_cnf(path))))
    if text.encode() == path.read_bytes():
        return path
    copy = Path(tempfile.mkdtemp(dir=_drafts().name), path.name)
    copy.write_text(text, encoding="utf-8")
    return copy
