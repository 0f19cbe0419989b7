"""The releases from one engine to another, for `--engines A..B` and for `bisect`."""

import bisect
import re
from collections.abc import Sequence

from innobench.catalogue.pins import Pin, Unavailable, choose, matches, normalise
from innobench.model.engine import Builds, Engine, release_of
from innobench.util.errors import InputError
from innobench.util.text import listing


def _releases(first: Engine, last: Engine, pins: Sequence[Pin], builds: Builds) -> list[Engine]:
    """One engine for each available release of their family, oldest first. If both have one origin, that is preferred.

    If a series has a binary release, its releases that would have to be compiled are left out.
    """
    usable = [pin for pin in pins if pin.available and pin.engine.family == first.family]
    usable = [pin for pin in usable if pin.engine.origin != "added"]
    usable.sort(key=lambda pin: not first.origin == last.origin == pin.engine.origin)
    usable.sort(key=lambda pin: builds == "native-aio" and not pin.engine.has_libaio)
    binaries = {pin.engine.series for pin in usable if not pin.from_source}
    chosen: dict[tuple[int, ...], Engine] = {}
    for pin in sorted(usable, key=lambda pin: pin.from_source):
        if pin.from_source if builds == "source" else not (pin.from_source and pin.engine.series in binaries):
            chosen.setdefault(pin.engine.release, pin.engine)
    return [chosen[release] for release in sorted(chosen)]


def between(first: Engine, last: Engine, pins: Sequence[Pin], builds: Builds = "any") -> list[Engine]:
    """From `first` to `last`, both included."""
    if first.family != last.family:
        raise InputError(f"{first.id} and {last.id} are of different families", "Give two releases of one family.")
    low, high = sorted([first.release, last.release])
    inner = [engine for engine in _releases(first, last, pins, builds) if low < engine.release < high]
    return [first] if first == last else [first, *(inner if first.release < last.release else inner[::-1]), last]


def of_family(request: str, first: Engine) -> str:
    """The second end of a range may leave out the family."""
    return f"{first.family}-{request.strip()}" if request.strip()[:1].isdigit() else request


def _end(name: str, pins: Sequence[Pin], builds: Builds) -> Engine:
    try:
        return choose(name, pins, "source" if builds == "source" else "any").engine
    except Unavailable as error:
        family, _, version = name.partition("-")
        known = sorted({pin.engine.release for pin in pins if pin.available and pin.engine.family == family})
        place = bisect.bisect(known, release_of(version))
        near = listing("{}.{}.{}".format(*release) for release in known[max(place - 1, 0) : place + 1])
        raise Unavailable(
            error.cause, "Both ends of a range must be available.", near and f"Nearest: {near}."
        ) from None


def in_range(request: str, pins: Sequence[Pin], builds: Builds = "any") -> list[Engine]:
    """`mysql-8.0.19..8.0.33`, or `mysql-8.0..mysql-8.4`. An end that names a series stands for all of that series."""
    names = [normalise(name) for name in request.split("..")]
    if len(names) != 2 or not all(names):
        raise InputError(f"{request} is not a range of releases", "Write both ends, as in mysql-8.0.19..mysql-8.4.")
    first = _end(names[0], pins, builds)
    last = _end(second := of_family(names[1], first), pins, builds)
    releases = _releases(first, last, pins, builds)

    def covered(name: str, chosen: Engine) -> list[Engine]:
        is_series = re.fullmatch(rf"{chosen.family}(-\d+(\.\d+)?)?", name)
        has_choice = is_series or (builds == "native-aio" and not chosen.has_libaio)
        return [engine for engine in releases if has_choice and matches(name, engine)] or [chosen]

    start, end = covered(names[0], first), covered(second, last)
    if start[0].release > end[-1].release:
        return between(start[-1], end[0], pins, builds)
    return between(start[0], end[-1], pins, builds)
