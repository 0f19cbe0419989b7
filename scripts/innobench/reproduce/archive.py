"""An archive is a copy of a result directory with one more folder, so every command reads it as it is."""

import shutil
import tempfile
from pathlib import Path

from innobench.errors import HostError, InputError
from innobench.reproduce import binary_cache, store
from innobench.reproduce.original import HARNESS, Original
from innobench.results import checksums
from innobench.results.verify import BINARY_CACHE, holds_server_data
from innobench.results.writer import STAGING

_README = """\
This folder is a Nix binary cache with every program that the campaign ran. It is unsigned.
With Nix but no innobench and no network, run this in the folder above, as root or a trusted user of Nix.
It runs the author's programs, so use a machine that you can discard unless you trust them.

  nix --extra-experimental-features nix-command copy --no-check-sigs --from file:///proc/self/cwd/{cache} {harness}
  {harness}/bin/innobench reproduce . --out ../reproduced
"""


def _check(original: Original, out: Path) -> None:
    root = original.root
    if (root / STAGING).exists():
        raise InputError(f"{root} is not sealed: it is still running, or was killed", "Finish it with `run` first.")
    if out.exists():
        raise InputError(f"{out} exists", "Give --out a new directory.")
    if out.resolve().is_relative_to(root.resolve()):
        raise InputError(f"--out {out} lies inside the campaign", "Give the archive a directory of its own.")
    if {".tar", ".tgz", ".zip"} & set(out.suffixes):
        raise InputError(f"an archive is a directory, and {out.name} names a file", "Make it, then pack it with tar.")
    if absent := [name for name, closure in original.closures.items() if not Path(closure.path).exists()]:
        raise HostError(
            f"this host's store lacks the campaign's {', '.join(absent)}",
            f"Rebuild the closures with `innobench reproduce {root} --check-only`, and archive again.",
        )


def archive(original: Original, out: Path) -> int:
    """The archive appears whole or not at all. Returns its size in bytes."""
    _check(original, out)
    # Nix packs a path under the hash in its database, whatever has become of the files.
    nix = store.nix_of(store.own_catalogue())
    store.require_unaltered(nix, original.closures.values())
    out.parent.mkdir(parents=True, exist_ok=True)

    def left_out(folder: str, names: list[str]) -> list[str]:
        if Path(folder) != original.root:
            return []
        return [BINARY_CACHE, ".lock", ".git", *(name for name in names if holds_server_data(original.root / name))]

    with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as work:
        draft = shutil.copytree(original.root, Path(work) / "archive", symlinks=True, ignore=left_out)
        draft.chmod(0o755)
        cache = draft / BINARY_CACHE
        binary_cache.write(nix, original, cache)
        (cache / "README.txt").write_text(_README.format(cache=BINARY_CACHE, harness=original.closures[HARNESS].path))
        sums = checksums.render(cache, checksums.files_under(cache))
        (cache / checksums.SUMS).write_text(sums)
        draft.rename(out)
    return sum(path.stat().st_size for path in checksums.files_under(out))
