"""The kinds of value that a suite holds, each read as leniently as is unambiguous."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, ValidationInfo

from innobench import settings
from innobench.model.engine import Builds
from innobench.model.vm import VM
from innobench.suite import tiers
from innobench.util.cpu_lists import parse_request
from innobench.util.errors import nearest
from innobench.util.units import (
    GIB,
    MIB,
    exact_size,
    not_a_switch,
    parse_duration,
    parse_percent,
    parse_size,
    parse_switch,
)

MAX_THREADS = 4096
LONGEST_LINE = 100
MAX_SECONDS = 7 * 24 * 3600
_SHORTEST_SECONDS = 0.02
ISOLATIONS = ("nspawn", "bwrap", "none", VM)

Item = TypeVar("Item")


def as_list(value: Any) -> Any:
    """A list, from a list, one value, or text with commas."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value if isinstance(value, list) else [value]


def distinct(items: list[Item]) -> list[Item]:
    for place, item in enumerate(items):
        if item in items[:place]:
            raise ValueError(f"{item} is listed twice; to measure a point again, raise repeats")
    return items


def _whole_seconds(value: object) -> int:
    seconds = parse_duration(value)
    if seconds != int(seconds):
        raise ValueError(f"{value!r} is not a whole number of seconds, which sysbench needs")
    return int(seconds)


def _length(value: object) -> int | float:
    seconds = parse_duration(value)
    if 0 < seconds < _SHORTEST_SECONDS:
        raise ValueError(f"{value!r} is shorter than the least, which is {_SHORTEST_SECONDS * 1000:g}ms")
    return int(seconds) if seconds == int(seconds) else seconds


def _one_line(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("it must be one line of printable text")
    return text.strip()


def _isolation(value: object) -> str:
    if (name := str(value).strip().lower()) not in ISOLATIONS:
        raise ValueError(f"there is no isolation {value!r}. {nearest(name, ISOLATIONS)}")
    return name


def _kernel(value: object) -> object:
    if isinstance(value, float):
        raise ValueError(f'write the kernel in quotes, as in "{value}", since 6.1 and 6.10 are the same number')
    return value


def _memory(value: object) -> str:
    if not GIB <= (size := parse_size(value)) <= 2**50:
        raise ValueError(f"{value!r} is no amount of memory for a virtual machine; write 1G or more, like 16G")
    return exact_size(size // MIB * MIB)


def _crash(value: object) -> str:
    if (name := str(value).strip().lower()) not in ("kill", "power"):
        raise ValueError(f'{value!r} is no way to crash; write "kill" or "power"')
    return name


def _builds(value: object) -> str:
    if (name := str(value).strip().lower().replace("_", "-")) not in get_args(Builds):
        raise ValueError(f"{value!r} is not a choice of builds. {nearest(name, get_args(Builds))}")
    return name


def _switch_or_auto(value: object) -> bool | str:
    if str(value).strip().lower() == "auto":
        return "auto"
    try:
        return parse_switch(value)
    except ValueError:
        raise ValueError(f'{value!r} is not a choice here; write true, false or "auto"') from None


def with_ending(label: str, ending: str) -> str:
    """Its beginning is cut short if the whole would be too long for a label."""
    room = LONGEST_LINE - len(ending)
    return (label if len(label) <= room else f"{label[: room - 1]}…") + ending


def _cpus(text: str, read: ValidationInfo) -> str:
    parse_request(text, "client" if read.field_name == "client_cpus" else "server")
    return text


def _table(parse: Callable[[dict[str, object]], Any]) -> BeforeValidator:
    return BeforeValidator(lambda value: parse(value) if isinstance(value, dict) else value)


Count = Annotated[int, BeforeValidator(not_a_switch), Field(ge=1)]
Whole = Annotated[int, BeforeValidator(not_a_switch), Field(ge=0)]
Threads = Annotated[Count, Field(le=MAX_THREADS)]
Seconds = Annotated[int, BeforeValidator(_whole_seconds), Field(ge=0, le=MAX_SECONDS)]
Length = Annotated[int | float, BeforeValidator(_length), Field(le=MAX_SECONDS)]
Span = Annotated[float, BeforeValidator(parse_duration), Field(le=MAX_SECONDS)]
Switch = Annotated[bool, BeforeValidator(parse_switch)]
SwitchOrAuto = Annotated[bool | Literal["auto"], BeforeValidator(_switch_or_auto)]
Percent = Annotated[str, AfterValidator(lambda text: f"{parse_percent(text) * 100:g}%")]
Line = Annotated[str, Field(max_length=LONGEST_LINE), AfterValidator(_one_line)]
Word = Annotated[Line, AfterValidator(str.lower)]
Words = Annotated[list[Word], BeforeValidator(as_list)]
Names = Annotated[Words, AfterValidator(lambda names: sorted({name.replace("-", "_") for name in names}))]
Cpus = Annotated[Line, BeforeValidator(str), AfterValidator(_cpus)]
Tier = Annotated[str, BeforeValidator(tiers.normalise)]
Pool = Annotated[str, BeforeValidator(tiers.normal_size)]
Isolation = Annotated[str, BeforeValidator(_isolation)]
Kernel = Annotated[Word, BeforeValidator(_kernel)]
Memory = Annotated[str, BeforeValidator(_memory)]
Crash = Annotated[str, BeforeValidator(_crash)]
BuildChoice = Annotated[Builds, BeforeValidator(_builds)]
Settings = Annotated[dict[str, JsonValue], _table(settings.parse)]
Options = Annotated[dict[str, str], _table(settings.parse_options)]
