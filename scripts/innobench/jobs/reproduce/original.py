"""A campaign as the subject of a reproduction: intact, and with a complete record of what ran."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from innobench.model.cell import CellKey
from innobench.model.engine import Closure
from innobench.model.manifest import Environment
from innobench.results.layout import BINARY_CACHE
from innobench.results.reader import Campaign, open_campaign
from innobench.results.verify import require_intact
from innobench.util.errors import InputError

HARNESS = "innobench"

# These become arguments of nix, and the manifest may be a stranger's.
_STORE_PATH = re.compile(r"/nix/store/[0-9a-z]{32}-[\w+.?=-]+(?<!\.drv)", re.ASCII)
_ENGINE_ID = re.compile(r"\w[\w+.@-]*", re.ASCII)


@dataclass(frozen=True)
class Original:
    """`engines` has the closures of the servers by engine id, and of the kernels.

    `closures` also has those of the harness and tools.
    """

    campaign: Campaign
    environment: Environment
    engines: dict[str, Closure]

    @property
    def root(self) -> Path:
        return self.campaign.root

    @property
    def closures(self) -> dict[str, Closure]:
        return self.campaign.manifest.closures

    @property
    def hashes(self) -> dict[str, str]:
        """The NAR hash of every store path that the campaign used."""
        return {path: nar_hash for closure in self.closures.values() for path, nar_hash in closure.hashes.items()}

    @property
    def binary_cache(self) -> Path | None:
        folder = self.root / BINARY_CACHE
        return folder if folder.is_dir() else None

    @property
    def fixed_cells(self) -> list[CellKey]:
        """The cells that follow from the suite alone: before `adaptive` added repeats, or a point left its turns."""
        manifest = self.campaign.manifest
        repeats = manifest.suite.repeats
        left = {entry.point for entry in manifest.left_turns}
        cells = [cell.changed(interleaved=True) if cell.point in left else cell for cell in manifest.planned]
        most = repeats if manifest.adaptive and repeats else math.inf
        return [cell for cell in cells if manifest.repeat_in_group(cell) <= most]


def open_original(root: Path) -> Original:
    require_intact(root)
    campaign = open_campaign(root)
    manifest, refusal = campaign.manifest, f"{root} cannot be reproduced"
    if manifest.origin != "run":
        raise InputError(
            f"{refusal}: it was imported from logs, which do not record what was built",
            "Run a suite that follows the study instead, and set the two side by side with `report`.",
        )
    if running := [contender.label for contender in manifest.contenders if not contender.can.rebuild]:
        raise InputError(
            f"{root} cannot be reproduced or archived: {running[0]!r} already ran, and is not pinned",
            "To measure again, run its suite with a new --out, and use `compare`.",
            "To pass on its results alone, use `archive --no-programs`.",
        )
    environment = manifest.environment
    if environment is None or HARNESS not in environment.closures or not (campaign.root / "source/flake.nix").is_file():
        raise InputError(
            f"{refusal}: it does not record the harness that ran it",
            "It was run from a development shell or without Nix. Campaigns made with `nix run` can be reproduced.",
        )
    engines = {name: closure for name, closure in manifest.closures.items() if name not in (HARNESS, "tools")}
    if unpinned := [contender.label for contender in manifest.contenders if not contender.closure]:
        raise InputError(f"{refusal}: it records no closure for {unpinned[0]!r}", "Ask its author for a whole copy.")
    original = Original(campaign, environment, engines)
    invalid = [path for path in original.hashes if not _STORE_PATH.fullmatch(path)]
    invalid += [name for name in original.closures if not _ENGINE_ID.fullmatch(name)]
    if invalid:
        raise InputError(f"{refusal}: {invalid[0]!r} is not a store path or an engine", "Its manifest.json was edited.")
    return original
