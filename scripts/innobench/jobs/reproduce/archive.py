"""An archive is a copy of a result directory with one more folder, for its programs. It may be packed as one file."""

import shutil
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path

from innobench.jobs.report.output import write_html
from innobench.jobs.reproduce import binary_cache, older_campaigns, store
from innobench.jobs.reproduce.original import HARNESS, Original
from innobench.results import checksums, packed
from innobench.results.layout import (
    BINARY_CACHE,
    CAMPAIGN_NAMES,
    LITTER,
    OPTION_FILES,
    STAGING,
    SUITE_FILE,
    WITHHELD,
    holds_server_data,
    part_lists,
)
from innobench.results.private import private_among, require_inputs
from innobench.results.reader import Campaign, open_campaign
from innobench.results.targets import check_place
from innobench.util.errors import HostError, InputError
from innobench.util.files import whole_file

_NEVER_ARCHIVED = {BINARY_CACHE, OPTION_FILES, SUITE_FILE, WITHHELD, *LITTER}
_README = """\
This folder is a Nix binary cache with every program that the campaign ran. It is unsigned.
With Nix but no innobench and no network, run this in the folder above, as root or a trusted user of Nix.
It runs the author's programs, so use a machine that you can discard unless you trust them.

  nix --extra-experimental-features nix-command copy --no-check-sigs --from file:///proc/self/cwd/{cache} {harness}
  {harness}/bin/innobench reproduce . --out ../reproduced
"""
_NOTICE = """\
This archive leaves out the files below, since they hold the values of a dump or a query log.
The results can be read and verified without them. Reproducing the campaign needs those in inputs/.
Their checksums are still in the SHA256SUMS files, so give `sha256sum -c` the option --ignore-missing.

"""


def _check(campaign: Campaign, out: Path) -> None:
    if (campaign.root / STAGING).exists():
        raise InputError(
            f"{campaign.given} is not sealed: it is still running, or was killed", "Finish it with `run` first."
        )
    check_place(out)
    if out.exists():
        raise InputError(f"{out} exists", "Give --out a new name.")
    if out.resolve().is_relative_to(campaign.root.resolve()):
        raise InputError(f"--out {out} lies inside the campaign", "Give the archive a place of its own.")
    if (ending := packed.ending_of(out)) and ending not in packed.COMPRESSIONS:
        raise InputError(f"an archive cannot be written as {ending}", "End its name with .tar.gz, .tar.xz or .tar.")


def _write_programs(original: Original, cache: Path) -> None:
    if absent := [name for name, closure in original.closures.items() if not Path(closure.path).exists()]:
        raise HostError(
            f"this host's store lacks the campaign's {', '.join(absent)}",
            f"Rebuild them with `innobench reproduce {original.campaign.given} --check-only`, and archive again.",
            "Or leave them out with --no-programs.",
        )
    # Nix packs a path under the hash in its database, whatever has become of the files.
    nix = store.nix_of(store.installed_catalogue())
    store.require_unaltered(nix, original.closures.values())
    binary_cache.write(nix, original, cache)
    (cache / "README.txt").write_text(_README.format(cache=BINARY_CACHE, harness=original.closures[HARNESS].path))
    checksums.write(cache, checksums.digests(cache, checksums.files_under(cache)))


@dataclass(frozen=True)
class Archived:
    """`size` is in bytes. `withheld` are the files with a user's data, and `left_out` what lay beside the results."""

    size: int
    digest: str | None
    withheld: list[str]
    left_out: list[str]


def _set_modes(draft: Path, *, private: bool) -> None:
    for path in (draft, *draft.rglob("*")):
        if not path.is_symlink():
            mode = 0o755 if path.is_dir() or path.stat().st_mode & stat.S_IXUSR else 0o644
            path.chmod(mode & 0o700 if private else mode)


def _withhold(root: Path) -> list[str]:
    """Remove the files that hold the user's data, and name them. Their checksums stay, and so does the digest."""
    older_campaigns.add_masked_copies(root)
    folders = [root, *(sums.parent for sums in part_lists(root))]
    listed = {(folder / name).relative_to(root).as_posix() for folder in folders for name in checksums.read(folder)}
    if names := sorted(private_among(open_campaign(root), listed)):
        for name in names:
            (root / name).unlink(missing_ok=True)
        (root / WITHHELD).write_text(_NOTICE + "".join(f"{name}\n" for name in names), encoding="utf-8")
    return names


def _fill(campaign: Campaign, draft: Path, *, with_inputs: bool) -> tuple[list[str], list[str]]:
    """Returns the files that are withheld, and the entries beside the results that are left out."""
    root = campaign.root
    names = {entry.name for entry in root.iterdir() if not holds_server_data(entry)} - _NEVER_ARCHIVED
    for name in names & set(CAMPAIGN_NAMES):
        if (root / name).is_dir() and not (root / name).is_symlink():
            shutil.copytree(root / name, draft / name, symlinks=True)
        else:
            shutil.copy2(root / name, draft / name, follow_symlinks=False)
    _set_modes(draft, private=True)
    older_campaigns.remove_secrets(draft)
    withheld = [] if with_inputs else _withhold(draft)
    beside = sorted(names - set(CAMPAIGN_NAMES))
    # Anything else may have been written with --literals, or be the user's own copy of an input or a key.
    if "report.html" in beside:
        write_html([open_campaign(draft)], draft / "report.html")
    return withheld, [name for name in beside if name != "report.html"]


def archive(campaign: Campaign, out: Path, programs: Original | None, *, with_inputs: bool) -> Archived:
    """It is one file if `out` is named like one, and appears whole or not at all."""
    _check(campaign, out)
    if with_inputs:
        require_inputs(campaign)
    private = with_inputs and campaign.manifest.suite.has_user_data
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as work:
        (draft := Path(work) / "archive").mkdir()
        if programs:
            _write_programs(programs, draft / BINARY_CACHE)
        withheld, left_out = _fill(campaign, draft, with_inputs=with_inputs)
        _set_modes(draft, private=private)
        digest = checksums.digest(draft / checksums.SUMS)
        if packed.ending_of(out):
            with whole_file(out, private=private) as file:
                packed.pack(draft.iterdir(), out, file)
        else:
            draft.rename(out)
    size = sum(path.stat().st_size for path in checksums.files_under(out) or [out])
    return Archived(size, digest, withheld, left_out)
