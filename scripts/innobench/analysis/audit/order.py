"""The order in which differences are named. Caveats have room for only a few, and tables begin with the same."""

from collections.abc import Iterable

from innobench.analysis.audit.model import Inequality
from innobench.util.text import listing

# These are the most likely to move a result.
_MAIN_SUBJECTS = ("dataset", "buffer_pool_size", "redo_capacity", "binlog", "tls", "performance_schema", "collation")


def _main_first(differences: Iterable[Inequality]) -> list[Inequality]:
    places = {subject: place for place, subject in enumerate(_MAIN_SUBJECTS)}
    return sorted(differences, key=lambda difference: places.get(difference.subject, len(places)))


def gravest_first(differences: Iterable[Inequality]) -> list[Inequality]:
    """Those that make a comparison unfair come before those that were meant or cannot be helped."""
    return sorted(_main_first(differences), key=lambda found: not (found.reason == "unintended" or found.tolerated))


def subjects(differences: Iterable[Inequality], most: int) -> str:
    """The rest are not counted. These are a part of the audit, and a second number would seem to contradict its own."""
    names = list(dict.fromkeys(difference.subject for difference in _main_first(differences)))
    return listing([*names[:most], "others"] if len(names) > most + 1 else names, most + 1)
