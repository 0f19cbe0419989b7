"""A setting writes itself for an engine, and reads itself back from a server."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from innobench.settings.kinds import SWITCH, Kind
from innobench.settings.model import AUTO, BEST, COMMON, DEFAULT, PROBE, VENDOR, Observation, Target, Value
from innobench.util.units import switch

Lines: TypeAlias = Mapping[str, Value | None]


@dataclass(frozen=True, kw_only=True)
class Since:
    """The first releases that have an option, and what the releases before them always do."""

    mysql: tuple[int, ...] = ()
    mariadb: tuple[int, ...] = ()
    before: Value


@dataclass(frozen=True, kw_only=True)
class Setting(ABC):
    """Subclasses say how to write and read; the fields say the rest.

    name       by default the first of `options`, without `innodb_`
    options    every server variable that bears on it; a raw option among these overrides it
    fixed      the one value that an engine is limited to, or None where it has a choice
    since      when it came; unlike a `fixed` engine, an older release is not refused, and runs as it must
    auto       what `auto` means for a contender at a tier
    vendor     the default of the vendor's own release, for a setting whose default some builds change
    applies    whether it has any effect, given the contender's other settings
    implied    the value in force when a suite does not mention it
    follows    the settings that its `auto` or `applies` depends on
    load_time  whether it is baked into the snapshot
    on_host    whether the host may refuse it, in which case `best` takes what the server falls back to
    later      whether the first release lacked it, so that campaigns of that release could not state it
    """

    name: str = ""
    options: tuple[str, ...]
    summary: str
    kind: Kind = SWITCH
    fixed: Callable[[Target], Value | None] = lambda _: None
    since: Since | None = None
    auto: Callable[[Target], Value] | None = None
    vendor: Callable[[Target], Value] | None = None
    applies: Callable[[Target], bool] = lambda _: True
    implied: Value | None = None
    follows: tuple[str, ...] = ()
    load_time: bool = False
    on_host: bool = False
    later: bool = False
    probe: Callable[[int], Value] | None = None
    advice: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.options[0].removeprefix("innodb_"))

    @abstractmethod
    def write(self, value: Value, target: Target) -> Lines:
        """Options by name, with None for a bare flag. Called only where the engine has a choice."""

    @abstractmethod
    def read(self, seen: Observation, target: Target) -> Value | None:
        """The value in force, or None if it cannot be told or has no effect. Called only where there is a choice."""

    def _before(self, target: Target) -> Value | None:
        since = self.since
        return since.before if since and not target.has_reached(since.mysql, since.mariadb) else None

    def only(self, target: Target) -> Value | None:
        """The one value that this engine has, or None where it has a choice."""
        return self.fixed(target) if (before := self._before(target)) is None else before

    def nearest(self, value: Value, target: Target) -> Value:
        """What the engine runs with when a suite states this value."""
        return value if (before := self._before(target)) is None else before

    def is_too_old(self, target: Target) -> bool:
        """Whether the release is too old for the value that the suite states."""
        stated = self.stated(target)
        return stated not in (AUTO, BEST, COMMON, VENDOR) and self.wanted(target) not in (None, stated)

    def can(self, value: Value, target: Target) -> bool:
        return self.only(target) in (None, value)

    def abilities(self, target: Target) -> list[Value]:
        """The values worth choosing between that this engine has, best first."""
        if (fixed := self.only(target)) is not None:
            return [fixed]
        return [value for value in self.kind.ranking if self.can(value, target)]

    def stated(self, target: Target) -> Value | None:
        value = target.contender.settings.get(self.name, self.implied)
        return value if isinstance(value, bool | int | str) else None

    def wanted(self, target: Target) -> Value | None:
        """The concrete value to write, or None to leave the server to itself."""
        value = self.stated(target)
        in_own_file = any(option.variable in self.options for option in target.file_options)
        if value is None or value in (DEFAULT, PROBE) or in_own_file or not self.applies(target):
            return None
        if value == VENDOR and self.vendor:
            return self.vendor(target)
        if value in (BEST, COMMON) and (abilities := self.abilities(target)):
            return abilities[0]
        if value in (AUTO, BEST, COMMON):
            fixed = self.only(target)
            return self.auto(target) if self.auto and fixed is None else fixed
        return self.nearest(value, target)

    def lines(self, target: Target) -> Lines:
        value = self.wanted(target)
        return {} if value is None or self.only(target) is not None else self.write(value, target)

    def effective(self, seen: Observation, target: Target) -> Value | None:
        fixed = self.only(target)
        return self.read(seen, target) if fixed is None else fixed

    def normal(self, shown: str | int | None) -> Value | None:
        """What a server showed, in this setting's spelling if it has one for it."""
        try:
            return None if shown is None else self.kind.parse(shown)
        except ValueError:
            return shown


class Variable(Setting):
    """A setting that is one server variable: the first of `options`. Any others are its older names."""

    def write(self, value: Value, target: Target) -> Lines:
        return {self.options[0]: value}

    def read(self, seen: Observation, target: Target) -> Value | None:
        return self.normal(next((seen.variables[name] for name in self.options if name in seen.variables), None))

    def expected(self, target: Target) -> Value | None:
        """The value that the server will be given, raw options included, for the settings that follow this one."""
        if (fixed := self.only(target)) is not None:
            return fixed
        return self.normal(target.raw[self.options[0]]) if self.options[0] in target.raw else self.wanted(target)

    def count(self, target: Target, otherwise: int) -> int:
        value = self.expected(target)
        return value if isinstance(value, int) else otherwise


def is_on(seen: Observation, variable: str) -> bool | None:
    shown = seen.variables.get(variable)
    return None if shown is None else switch(shown or "OFF") is not False
