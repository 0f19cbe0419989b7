"""Dumps that are a folder of files: those of MySQL Shell and of mydumper."""

from functools import lru_cache
from pathlib import Path

from innobench.load.datasets.folders import mydumper, shell
from innobench.load.datasets.folders.model import Folder
from innobench.load.datasets.folders.packing import files_in
from innobench.load.datasets.source import shown
from innobench.util.errors import InputError
from innobench.util.text import printable
from innobench.util.unpacking import version_of


@lru_cache(maxsize=16)
def _read(path: Path, _version: object) -> Folder:
    files, name = files_in(path), shown(path)
    if shell.made(files):
        return shell.read(files, name)
    if mydumper.made(files):
        return mydumper.read(files, name)
    advice = "Give the folder that holds the file @.json or metadata, or give a SQL file."
    if inner := sorted(found.parent for mark in ("@.json", "metadata") for found in path.glob(f"*/{mark}")):
        advice = printable(f"Give the folder inside it that holds the dump, such as {inner[-1]}.")
    elif any(file.endswith(".txt") and f"{file[:-4]}.sql" in files for file in files):
        advice = "It seems to be from mysqldump --tab, whose rows are not read. Make the dump without --tab."
    elif any(".sql" in file for file in files):
        advice = "Nothing tells the order of its SQL files. Name each as a dump of its own, with the schema first."
    raise InputError(f"{name} is a folder, but not a dump of MySQL Shell or mydumper", advice)


def read(path: Path) -> Folder:
    """`path` is the folder, or a tar file of it."""
    return _read(path, version_of(path))
