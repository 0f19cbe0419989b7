"""What stands in the way of a move. Every part of the check speaks in these terms."""

from dataclasses import dataclass, field
from typing import Literal

from innobench.privacy.text import UserText
from innobench.util.record import Record

Kind = Literal["statement", "object", "data", "account", "option", "route"]
# How the data gets to the new server: from a dump, by starting it on the old files, or as a replica.
Route = Literal["restore", "in-place", "replication", "any"]

# These stand where a server gave no error number.
TOO_SLOW, CRASHED = -1, -2
TOO_LARGE = 1153


class Finding(Record):
    """One cause, on one candidate. Only `error`, `example` and the rows may hold a user's values or accounts.

    cause     findings of one kind with the same cause are merged, so it is as wide as the remedy: `function md5`
    subjects  fingerprints, or names such as `table shop.item`
    blocks    whether the application or the move itself would go wrong. Otherwise it is only worth knowing.
    error     what happens, in sentences
    code      the server's error number, if there is one
    remedy    how to get past it
    absent    the objects that the candidate lacks because of it, as `database.name` in lower case
    calls     of the logged statements that it touches, by the id of their class
    before    the first rows of the example's answer on the current engine, and `after` on the candidate
    """

    kind: Kind
    cause: str
    subjects: list[str]
    blocks: bool
    route: Route = "any"
    error: UserText
    code: int = 0
    remedy: str
    absent: list[str] = []
    calls: dict[str, int] = {}
    example: UserText = UserText()
    before: list[UserText] = []
    after: list[UserText] = []


@dataclass
class Checked:
    """What one part of the check found. `limits` are sentences on what it could not look at, without values."""

    findings: list[Finding] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)


def plain(text: str) -> UserText:
    """A text that holds no value."""
    return UserText(text, text)
