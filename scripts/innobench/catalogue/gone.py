"""What to say when a pinned file cannot be downloaded: which file, whether it has gone, and what to use instead."""

import re
from collections.abc import Sequence

from innobench.catalogue.pins import Pin
from innobench.util.errors import HostError
from innobench.util.text import listing

# As scripts/mirror/download.sh and nixpkgs' fetchurl put it.
_LEFT_A_REGISTRY = re.compile(r"no longer has .*, which the lock (\S+) pins")
_NO_ADDRESS_WORKS = "cannot download engine-tarball"
_NOT_THERE = re.compile(r"\(22\) .*\b(404|410)\b")
# These have their own files, and are not built on the mirror set's.
_INDEPENDENT = ("nixpkgs", "source")


def _instead(pin: Pin, pins: Sequence[Pin]) -> str:
    """The nearest releases first, and what must be compiled last."""
    others = [
        other
        for other in pins
        if other.available and other.engine.id != pin.engine.id and other.engine.origin != "added"
        if other.engine.series == pin.engine.series
    ]
    others.sort(key=lambda other: (other.from_source, abs(other.engine.release[2] - pin.engine.release[2])))
    names = [f"{other.engine.id}{' (compiled at first use)' * other.from_source}" for other in others[:3]]
    if not names:
        return f"No other build of {pin.engine.series} is available here. `innobench engines` lists the other series."
    return f"Use {listing(names, last='or')} instead."


def explained(error: HostError, pin: Pin, pins: Sequence[Pin]) -> HostError:
    """The error of a failed build of `pin`. One that is not about a download stays as it is."""
    if lock := _LEFT_A_REGISTRY.search(error.cause):
        if not lock[1].startswith(("engines/", "sources/")):
            pins = [other for other in pins if other.engine.origin in _INDEPENDENT]
        return HostError(f"{pin.engine.id} has gone: {error.cause}", _instead(pin, pins), *error.details)
    if pin.url and _NO_ADDRESS_WORKS in error.cause:
        answers = error.details
        by_hand = "If you have the file, give it to `innobench engines add`."
        if answers and all(map(_NOT_THERE.search, answers)):
            cause = f"{pin.engine.id} has gone: its vendor no longer has {pin.url.rpartition('/')[2]}"
            return HostError(cause, f"It was at {pin.url}", _instead(pin, pins), by_hand)
        cause = f"{pin.engine.id} cannot be downloaded from {pin.url}"
        return HostError(cause, *answers[-3:], "Check this machine's network and proxy.", by_hand)
    if pin.url and "hash mismatch" in error.cause and "engine-tarball" in error.cause:
        return HostError(
            f"the file of {pin.engine.id} does not have the pinned hash, so it was not used",
            f"It came from {pin.url}",
            f"The pin has {pin.sha256 or pin.sha512}",
            "A proxy may have sent a page of its own. Otherwise the vendor has changed the file, or the pin is wrong.",
            _instead(pin, pins),
        )
    return error
