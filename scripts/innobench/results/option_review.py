"""What becomes of a user's my.cnf on one engine."""

from typing import Literal

from innobench.engine import Record


class OptionChange(Record):
    """`option` is the line as it was written. `becomes` has the new lines, or the value that the server takes."""

    option: str
    action: Literal["set aside", "translated", "dropped", "clamped", "ignored"]
    becomes: str = ""
    reason: str


class ChangedDefault(Record):
    """A variable that the file does not set. A `weighty` one is known to change behaviour or speed."""

    variable: str
    before: str
    after: str
    weighty: bool


class OptionReview(Record):
    """`defaults` are those that differ from the current engine's."""

    engine: str
    changes: list[OptionChange] = []
    defaults: list[ChangedDefault] = []
    notes: list[str] = []
