"""Telling the files of the reports' cache from others in its folder."""

import re
from pathlib import Path

from innobench.results.targets import beginning

_NAME = re.compile(r"[0-9a-f]{32}\.json")
_CONTENT = re.compile(rb'\{"[^"]+":\{"stamp":"[0-9a-f]{64}"')


def is_cache_file(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name) and not path.is_symlink() and _CONTENT.match(beginning(path)))
