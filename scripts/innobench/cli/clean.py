"""`innobench clean`."""

from typing import Annotated

from typer import Option

from innobench.catalogue.roots import release_roots
from innobench.cli.common import DataDir
from innobench.report.cache_files import is_cache_file
from innobench.server.storage import Storage
from innobench.util.paths import cache_dir, reports_cache
from innobench.util.progress import say
from innobench.util.text import printable
from innobench.util.units import format_size


def clean(
    data_dir: DataDir = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would be removed, and remove nothing.")] = False,
) -> None:
    """Free snapshots, caches and leftover data, and let Nix collect the engines.

    Only what innobench has marked as its own is removed. Results are never touched.
    """
    storage = Storage(data_dir or cache_dir())
    cleaned = storage.clean(dry_run=dry_run)
    for file in () if data_dir else sorted(reports_cache().glob("*")):
        if not is_cache_file(file):
            cleaned.left[str(file.relative_to(cache_dir()))] = "it is no part of the reports' cache"
            continue
        cleaned.freed[str(file.relative_to(cache_dir()))] = file.stat().st_size
        if not dry_run:
            file.unlink()
    for name, size in cleaned.freed.items():
        print(f"{format_size(size):>8}  {name}")
    for name, reason in cleaned.left.items():
        say(f"left {printable(name)}, since {reason}")
    if cleaned.left:
        say("If an older innobench made any of these, and you do not need it, remove it yourself.")
    say(f"{'would free' if dry_run else 'freed'} {format_size(sum(cleaned.freed.values()))} in {storage.root}")
    if not dry_run and (released := release_roots()):
        say(f"released {released} engines and tools, which `nix store gc` can now remove")
