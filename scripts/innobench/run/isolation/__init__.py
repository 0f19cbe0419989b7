"""Isolation back ends, one file each."""

from innobench.run.isolation import bwrap, none, nspawn
from innobench.run.isolation.backend import Backend, is_root

BACKENDS: dict[str, Backend] = {"nspawn": nspawn.BACKEND, "bwrap": bwrap.BACKEND, "none": none.BACKEND}


def default() -> str:
    return "nspawn" if is_root() else "bwrap"
