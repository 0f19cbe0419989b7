"""Which contenders are set against each other."""

from innobench.analysis.points import (
    ContenderResults,
)
from innobench.model.contender import Contender, assignments
from innobench.results.reader import Campaign
from innobench.util.errors import InputError, nearest

Pair = tuple[ContenderResults, ContenderResults]


def _has_values(contender: Contender, wanted: str) -> bool:
    """Whether it has these values of a sweep, in any order. Its engine or its own label may stand before them."""
    if not (place := contender.sweep):
        return False
    rest = f" {wanted} "
    for words in (*assignments(place.values), *([place.value] if place.crossed else [])):
        rest = rest.replace(f" {words.lower()} ", " ")
    rest = rest.strip()
    return rest in ("", place.subject.lower()) or f"{contender.engine.id}.".startswith(f"{rest}.")


def find_contender(campaign: Campaign, wanted: str | None) -> Contender:
    """By id, label, engine or values of a sweep, or else the first."""
    if not (everyone := list(campaign.contenders.values())):
        raise InputError("the campaign has no contenders", "Restore its manifest.json from a copy.")
    if wanted is None:
        return everyone[0]
    word = wanted.lower()
    named = [contender for contender in everyone if word in (contender.id.lower(), contender.label.lower())]
    found = named or [contender for contender in everyone if f"{contender.engine.id}.".startswith(f"{word}.")]
    found = found or [contender for contender in everyone if _has_values(contender, word)]
    if len(found) == 1:
        return found[0]
    labels = [contender.label for contender in found or everyone]
    if found:
        raise InputError(f"the baseline {wanted} could be any of {', '.join(labels)}", "Give one of these labels.")
    raise InputError(f"the campaign has no contender {wanted} to use as the baseline", nearest(wanted, labels))


def namesakes(newer: list[ContenderResults], older: list[ContenderResults]) -> list[Pair]:
    """Pair by label. If that leaves one contender on each side, as after an upgrade, those two form a pair."""
    unused = {side.contender.label: side for side in older}
    pairs = [(side, unused.pop(side.contender.label)) for side in newer if side.contender.label in unused]
    left = [side for side in newer if side not in dict(pairs)]
    if len(left) == 1 and len(unused) == 1:
        pairs.append((left[0], unused.popitem()[1]))
    elif not pairs and len(older) == 1:
        pairs = [(side, older[0]) for side in newer]
    return pairs
