"""An archive is a copy of a result directory with one more folder, for its programs. It may be packed as one file."""

import shutil
import tempfile
from pathlib import Path

from innobench.errors import HostError, InputError
from innobench.reproduce import binary_cache, store
from innobench.reproduce.original import HARNESS, Original
from innobench.results import checksums, packed
from innobench.results.outputs import whole_file
from innobench.results.reader import Campaign
from innobench.results.targets import check_place
from innobench.results.verify import BINARY_CACHE, holds_server_data
from innobench.results.writer import STAGING

_README = """\
This folder is a Nix binary cache with every program that the campaign ran. It is unsigned.
With Nix but no innobench and no network, run this in the folder above, as root or a trusted user of Nix.
It runs the author's programs, so use a machine that you can discard unless you trust them.

  nix --extra-experimental-features nix-command copy --no-check-sigs --from file:///proc/self/cwd/{cache} {harness}
  {harness}/bin/innobench reproduce . --out ../reproduced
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
    nix = store.nix_of(store.own_catalogue())
    store.require_unaltered(nix, original.closures.values())
    binary_cache.write(nix, original, cache)
    (cache / "README.txt").write_text(_README.format(cache=BINARY_CACHE, harness=original.closures[HARNESS].path))
    sums = checksums.render(cache, checksums.files_under(cache))
    (cache / checksums.SUMS).write_text(sums)


def archive(campaign: Campaign, out: Path, programs: Original | None) -> int:
    """It is one file if `out` is named like one, and appears whole or not at all. Returns its size in bytes."""
    _check(campaign, out)
    out.parent.mkdir(parents=True, exist_ok=True)
    left_out = {BINARY_CACHE, ".lock", ".git", *(one.name for one in campaign.root.iterdir() if holds_server_data(one))}
    with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as work:
        (draft := Path(work) / "archive").mkdir()
        if programs:
            _write_programs(programs, draft / BINARY_CACHE)
        if packed.ending_of(out):
            with whole_file(out) as file:
                own = (part for part in campaign.root.iterdir() if part.name not in left_out)
                packed.pack([*own, *draft.iterdir()], out, file)
            return out.stat().st_size
        shutil.copytree(
            campaign.root,
            draft,
            symlinks=True,
            ignore=lambda folder, _: left_out if Path(folder) == campaign.root else (),
            dirs_exist_ok=True,
        )
        draft.chmod(0o755)
        draft.rename(out)
    return sum(path.stat().st_size for path in checksums.files_under(out))
