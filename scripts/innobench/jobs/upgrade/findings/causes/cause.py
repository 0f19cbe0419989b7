"""A cause, and the engines that a rule for one holds on."""

from collections.abc import Callable
from typing import NamedTuple

from innobench.model.engine import Engine
from innobench.model.families import MARIADB, MYSQL

Engines = Callable[[Engine], bool]


class Cause(NamedTuple):
    """Neither holds a value. An empty `name` means that the cause is unknown, so it is merged with no other."""

    name: str
    remedy: str


UNKNOWN = Cause("", "")


def mysql(*since: int) -> Engines:
    """MySQL or Percona Server, from a release on."""
    return lambda engine: engine.traits.dialect is MYSQL and engine.release >= since


def percona(*since: int) -> Engines:
    return lambda engine: engine.family == "percona" and engine.release >= since


def mariadb(*since: int) -> Engines:
    return lambda engine: engine.traits.dialect is MARIADB and engine.release >= since


def either(*kinds: Engines) -> Engines:
    return lambda engine: any(kind(engine) for kind in kinds)


def not_on(kind: Engines) -> Engines:
    return lambda engine: not kind(engine)


ANY_ENGINE = either(mysql(), mariadb())
