"""The kinds of value that settings take. Each parses what people type, and what servers show, to one spelling."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from innobench.settings.model import Value
from innobench.util.errors import nearest
from innobench.util.units import MIB, TIB, exact_size, parse_size, parse_switch, switch


@dataclass(frozen=True)
class Kind:
    """`parse` raises ValueError with advice. `ranking` lists the values from best to worst, where that has a sense."""

    description: str
    parse: Callable[[object], Value]
    ranking: tuple[Value, ...] = ()


SWITCH = Kind("on, off", parse_switch, (True, False))


def number(low: int, high: int, *, is_switch: bool = False) -> Kind:
    """A whole number. With `is_switch`, on and off stand for 1 and 0."""

    def parse(value: object) -> int:
        if is_switch and (on := switch(value)) is not None:
            return int(on)
        match = re.fullmatch(r"(\d{1,18})(?:\.0*)?", str(value).strip().replace("_", ""), re.ASCII)
        if not match or not low <= int(match[1]) <= high:
            raise ValueError(f"{value!r} is not a whole number from {low} to {high}")
        return int(match[1])

    return Kind(f"{low} to {high}", parse)


def size(low: int, high: int = TIB // 2, step: int = MIB) -> Kind:
    description = f"{exact_size(low)} to {exact_size(high)}, in steps of {exact_size(step)}"

    def parse(value: object) -> str:
        if not low <= (count := parse_size(value)) <= high or count % step:
            raise ValueError(f"{value!r} is not a size from {description}")
        return exact_size(count)

    return Kind(description, parse)


def choice(*words: str, ranked: bool = False, on: str = "", off: str = "", also: dict[str, str] | None = None) -> Kind:
    """One of some words. `on` and `off` name the words that a switch stands for, and `also` holds other spellings."""
    spellings = {_word(word): word for word in words} | (also or {})

    def parse(value: object) -> str:
        if (is_on := switch(value)) is not None and (meant := on if is_on else off):
            return meant
        if (word := _word(value)) not in spellings:
            raise ValueError(f"{value!r} is not one of its values. {nearest(word, words).removesuffix('.')}")
        return spellings[word]

    return Kind(", ".join(words), parse, words if ranked else ())


def _word(value: object) -> str:
    return re.sub(r"[-\s]", "_", str(value).strip().lower())


def show(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
