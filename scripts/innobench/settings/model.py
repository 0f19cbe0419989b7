"""What a setting is written for, and what it is read back from."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from innobench.model.contender import Contender
from innobench.model.engine import Engine
from innobench.model.families import MARIADB, MYSQL
from innobench.settings.option_file import Line, lines_of, options_in
from innobench.settings.options import Option, normal_name, typed_option
from innobench.util.record import Record
from innobench.util.units import GIB, switch

Value: TypeAlias = bool | int | str

DEFAULT, COMMON, BEST, AUTO, PROBE, VENDOR = "default", "common", "best", "auto", "probe", "vendor"


class Demand(Record):
    """The most that the matrix asks of a server."""

    threads: int = 1
    tables: int = 1
    statements_per_thread: int = 0


class Observation(Record):
    """What a server showed of itself. Names are in lower case. `served` means that sysbench had logged in by then.

    `allocators` are the allocator libraries that its process had mapped, or None if that was not seen.
    """

    variables: dict[str, str] = {}
    status: dict[str, str] = {}
    error_log: str = ""
    tables: dict[str, str] = {}
    limits: dict[str, int] = {}
    allocators: list[str] | None = None
    served: bool = False


@dataclass(frozen=True)
class Target:
    """One contender at one tier."""

    contender: Contender
    pool_bytes: int = GIB
    demand: Demand = Demand()  # noqa: RUF009 (immutable)

    @property
    def engine(self) -> Engine:
        return self.contender.engine

    def mariadb(self, *since: int) -> bool:
        """MariaDB, or a family that follows it, from a release on."""
        return self.engine.traits.dialect is MARIADB and self.engine.release >= since

    def mysql(self, *since: int) -> bool:
        """MySQL, or a family that follows it, from a release on."""
        return self.engine.traits.dialect is MYSQL and self.engine.release >= since

    def has_reached(self, mysql: tuple[int, ...], mariadb: tuple[int, ...]) -> bool:
        """Whether it has a change that came to the two lines at these releases."""
        return self.mysql(*mysql) or self.mariadb(*mariadb)

    def backported(self, *firsts: tuple[int, int, int]) -> bool:
        """Whether MariaDB has a change that reached each listed series at that release, and all later series."""
        release = self.engine.release
        in_series = any(release[:2] == first[:2] and release >= first for first in firsts)
        return self.mariadb() and (in_series or release >= max(firsts))

    @cached_property
    def tolerated(self) -> set[str]:
        """The settings and variables that the suite names in `tolerate`."""
        return {Option(normal_name(name)).variable for name in self.contender.tolerate}

    @cached_property
    def file_lines(self) -> list[Line]:
        return lines_of(self.contender.my_cnf_text) if self.contender.my_cnf_text else []

    @cached_property
    def file_options(self) -> list[Option]:
        """Those of its my.cnf, but for any that its own `my_cnf` puts back to the default."""
        removed = {Option(name).variable for name, value in self.contender.my_cnf.items() if value.lower() == DEFAULT}
        return [option for option in options_in(self.file_lines, self.engine) if option.variable not in removed]

    @cached_property
    def raw_options(self) -> list[Option]:
        """The user's own options, weakest first."""
        given = sorted(self.contender.my_cnf.items())
        return [*self.file_options, *(typed_option(name, value) for name, value in given if value.lower() != DEFAULT)]

    @cached_property
    def raw(self) -> dict[str, str]:
        """The value that the user's own options ask of each variable."""
        return {option.variable: option.asked for option in self.raw_options if not option.is_cap}

    @property
    def is_dedicated(self) -> bool:
        """Whether the server is asked to size itself for the whole host."""
        return bool(switch(self.raw.get("innodb_dedicated_server")))
