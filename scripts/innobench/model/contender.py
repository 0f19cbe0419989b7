"""Who is measured."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, JsonValue, SerializerFunctionWrapHandler, StringConstraints, model_serializer

from innobench.model.engine import Closure, Engine
from innobench.model.vm import Vm
from innobench.privacy.accounts import address_tag
from innobench.util.record import Record
from innobench.util.units import format_size

# Identifiers become file names, and a result directory may come from a stranger.
Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=200)]
MOST_SWEPT_NAMES = 3


class Abilities(Record):
    """What innobench can do with a contender's server. Code asks this, and not what kind of server it is.

    restart    start it anew on a copy of the data, so that repeats show how restarts vary
    pause      stop and continue its process, which taking turns needs
    watch      see its process and its host: CPU time, disks and profiles
    configure  give it settings and a buffer pool
    rebuild    build the same program again from its pin
    """

    restart: bool = False
    pause: bool = False
    watch: bool = False
    configure: bool = False
    rebuild: bool = False


_OF_OWN_SERVER = Abilities(restart=True, pause=True, watch=True, configure=True, rebuild=True)
_OF_RUNNING_SERVER = Abilities()


class Connected(Record):
    """A server that already ran, as it was found. `tls` is the ssl-mode in use, and empty without TLS.

    `address` is only a short hash of it.
    """

    address: Annotated[str, AfterValidator(address_tag)]
    database: str
    version: str
    buffer_pool_bytes: int
    tls: str = ""

    def sentence(self, label: str) -> str:
        return (
            f"{label} is a server that already runs. It is not pinned and was not restarted. "
            f"It keeps its own settings, and its own buffer pool of {format_size(self.buffer_pool_bytes)}."
        )


class RunningServer(Record):
    """What a first look at such a server showed. `details` have its address, and so are for the terminal alone."""

    engine: Engine
    facts: Connected
    details: list[str]


def as_row(words: Iterable[str]) -> str:
    """`(a, b)`, like a row in SQL. A word that could be read as several, or as none, stands in double quotes."""
    return "(" + ", ".join(word if re.fullmatch(r"[^,()]+", word) else f'"{word}"' for word in words) + ")"


def assignments(values: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in values.items()]


class Swept(Record):
    """A contender's place in a sweep: what is varied, its own value, and the label that it has without one.

    Where several names are crossed, `crossed` has each with its value. `name` and `value` are then rows, such as
    `(io_capacity, purge_threads)` and `(200, 4)`, so a combination is ranked and named like any other value.
    """

    name: str
    value: str
    subject: str
    crossed: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, subject: str, values: Mapping[str, str]) -> Self:
        if len(values) > 1:
            crossed = tuple(values.items())
            return cls(name=as_row(values), value=as_row(values.values()), subject=subject, crossed=crossed)
        [(name, value)] = values.items()
        return cls(name=name, value=value, subject=subject)

    @property
    def values(self) -> dict[str, str]:
        """By name, in the order of the sweep."""
        return dict(self.crossed) or {self.name: self.value}

    @model_serializer(mode="wrap")
    def _stored(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A sweep of one name has only the keys that every release knows."""
        return {key: value for key, value in handler(self).items() if key != "crossed" or value}


class Contender(Record):
    """An engine with its own settings, or a `connected` server. `id` is the label made safe for file names.

    With `pool_bytes`, it has that buffer pool at every tier. With isolation vm, `kernel` is a series of Linux, and
    `vm` its machine once that is settled.
    """

    id: Id
    label: str
    engine: Engine
    isolation: str = ""
    settings: dict[str, JsonValue] = {}
    my_cnf: dict[str, str] = {}
    my_cnf_text: str | None = None
    tolerate: list[str] = []
    closure: Closure | None = None
    build: dict[str, str] = {}
    connected: Connected | None = None
    sweep: Swept | None = None
    pool_bytes: int | None = None
    kernel: str = ""
    vm: Vm | None = None

    @property
    def can(self) -> Abilities:
        return _OF_RUNNING_SERVER if self.connected else _OF_OWN_SERVER

    @property
    def emulated(self) -> bool:
        return bool(self.vm and self.vm.emulated)

    @property
    def caution(self) -> str:
        """What a reader must know about its server, if that lacks some ability."""
        return self.connected.sentence(self.label) if self.connected else ""

    def pool_at(self, tier_bytes: int) -> int:
        """The buffer pool that it really has at a tier."""
        return self.connected.buffer_pool_bytes if self.connected else self.pool_bytes or tier_bytes
