"""The campaigns that released versions stored."""

import tarfile
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"


def unpacked(name, folder):
    with tarfile.open(FIXTURES / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / name
