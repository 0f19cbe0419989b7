"""The names at the top of a result directory. docs/results.md says what each holds."""

import os
from pathlib import Path

from innobench.results.checksums import SUMS
from innobench.util.locks import LOCK

# Each folder in one of these has a checksum list of its own. The top list covers those lists, and the next two.
PARTS = ("starts", "cells", "attempts", "profiles")
TOP_FILES = ("manifest.json", "schema.json")
TOP_FOLDERS = ("source", "inputs")
BINARY_CACHE = "nix-cache"
CAMPAIGN_NAMES = (*PARTS, *TOP_FILES, *TOP_FOLDERS, BINARY_CACHE, SUMS)

# While this folder exists, the campaign is not sealed.
STAGING = ".staging"
OPTION_FILES, SUITE_FILE = "my-cnf", "suite.toml"
# An archive that lacks the files with a user's data has this file, which says so.
WITHHELD = "WITHHELD.txt"
# Left by the tools that carry a directory around.
LITTER = (LOCK, ".git", "lost+found")
UNCHECKED = (STAGING, *LITTER, "report.html", "report.md", "report-figures", OPTION_FILES, SUITE_FILE, WITHHELD)

DATA_MARK = ".innobench-data"


def holds_server_data(entry: Path) -> bool:
    """Whether an entry at the top of a campaign is a --data-dir, which is no part of the results."""
    return entry.name not in CAMPAIGN_NAMES and os.path.lexists(entry / DATA_MARK)


def part_lists(root: Path) -> list[Path]:
    """The checksum list of every start, cell, attempt and profile."""
    return [sums for part in PARTS for sums in sorted((root / part).glob(f"*/{SUMS}"))]
