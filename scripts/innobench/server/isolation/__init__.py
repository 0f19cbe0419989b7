"""Isolation back ends, one file each, in order of preference."""

from innobench.server.isolation import bwrap, none, nspawn
from innobench.server.isolation.backend import Backend

BACKENDS: dict[str, Backend] = {"nspawn": nspawn.BACKEND, "bwrap": bwrap.BACKEND, "none": none.BACKEND}
