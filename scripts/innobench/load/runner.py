"""The machine on which sysbench runs: this one, unless its server is in a virtual machine."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from innobench.catalogue import Catalogue
from innobench.load.gauge import Gauge, LocalGauge
from innobench.load.program import Launch, LocalProgram, Program
from innobench.load.workloads.workload import LUA


class Runner(Protocol):
    @property
    def lua(self) -> Path:
        """The folder with innobench's own scripts there."""

    @property
    def emulated(self) -> bool: ...

    def file(self, path: Path) -> Path:
        """Where that machine has this file."""

    def start(self, launch: Launch) -> Program: ...

    def gauge(self, threads: int, pace: int | None) -> Gauge: ...


@dataclass(frozen=True)
class Here:
    catalogue: Catalogue
    lua: Path = LUA
    emulated: bool = False

    def file(self, path: Path) -> Path:
        return path

    def start(self, launch: Launch) -> Program:
        return LocalProgram(self.catalogue, launch)

    def gauge(self, threads: int, pace: int | None) -> Gauge:
        return LocalGauge(threads, pace)
