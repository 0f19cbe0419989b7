"""What a writer that was cut short left in a result directory, told apart from a user's files of the same names."""

import os
import re
from pathlib import Path

from innobench.results.marks import is_marked
from innobench.results.writer import OWN_FOLDERS, STAGING

_COPY = re.compile(r"[0-9a-f]{16}-[a-z0-9.-]+|\.innobench-\w+\.draft")


def is_input_copy(path: Path) -> bool:
    """innobench names its copy of a user's file after the file's hash."""
    return bool(_COPY.fullmatch(path.name)) and path.is_file() and not path.is_symlink()


def foreign_inputs(root: Path) -> list[Path]:
    """What lies in inputs/, or in its place, and is none of innobench's copies."""
    folder = root / "inputs"
    if folder.is_symlink() or not folder.is_dir():
        return [folder] if os.path.lexists(folder) else []
    return [path for path in sorted(folder.iterdir()) if not is_input_copy(path)]


def foreign_entries(root: Path) -> list[Path]:
    """Of a folder that has no manifest yet. Only a marked staging folder tells that a campaign was begun there."""
    own = {".lock", "lost+found", *((STAGING, *OWN_FOLDERS, "schema.json") if is_marked(root / STAGING) else ())}
    found = [path for path in sorted(root.iterdir()) if path.name not in own or path.is_symlink()]
    return [*found, *foreign_inputs(root)]
