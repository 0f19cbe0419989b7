"""What becomes of a user's my.cnf on one engine."""

import re
from contextlib import suppress
from typing import Any, Literal

from pydantic import ConfigDict, Field, model_validator

from innobench.privacy import HIDDEN
from innobench.privacy.options import masked_line
from innobench.results.reader import Campaign
from innobench.util.record import Record

Action = Literal["set aside", "translated", "dropped", "clamped", "ignored"]

ABSENT = "(no such variable)"
# Where a new line or a reason repeats a value.
_AFTER_NAME = r"(?:(?<== )|(?<==)(?! )|(?<=says: )|(?<=runs with )|(?=/)).+"


class OptionChange(Record):
    """`option` is the line as it was written. `becomes` has the new lines, or the value that the server takes.

    It never holds the value of a line that is set aside, or that may be private. `file` is empty for a line of the
    my.cnf or its includes. `already` means that the line fares the same on the current engine.
    """

    option: str
    action: Action
    becomes: str = ""
    reason: str
    file: str = ""
    already: bool = False

    @model_validator(mode="before")
    @classmethod
    def _mask(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(line := data.get("option"), str):
            return data
        if (shown := masked_line(line, hide=data.get("action") == "set aside")) == line:
            return data
        becomes, reason = (re.sub(_AFTER_NAME, HIDDEN, str(data.get(key, ""))) for key in ("becomes", "reason"))
        return data | {
            "option": shown,
            "becomes": HIDDEN if data.get("action") == "clamped" else becomes,
            "reason": reason,
        }


class ChangedDefault(Record):
    """A variable that the file does not set. An `important` one is known to change behaviour or speed.

    `refused` means that the candidate does not take the old value.
    """

    model_config = ConfigDict(populate_by_name=True)

    variable: str
    before: str
    after: str
    important: bool = Field(validation_alias="weighty", serialization_alias="weighty")
    refused: bool = False


class OptionReview(Record):
    """`defaults` are those that differ from the `current` engine's. Older campaigns do not name that engine."""

    engine: str
    current: str = ""
    changes: list[OptionChange] = []
    defaults: list[ChangedDefault] = []
    notes: list[str] = []

    @property
    def stays(self) -> bool:
        """Whether this is the current engine's own review."""
        return self.engine == self.current if self.current else not self.defaults


def stored_reviews(campaign: Campaign) -> dict[str, OptionReview]:
    """Those that a campaign has among its inputs, by the contender's id."""
    found = {}
    for contender, stored in zip(campaign.manifest.contenders, campaign.manifest.suite.contenders, strict=False):
        if stored.my_cnf_review and (text := campaign.read(campaign.root / stored.my_cnf_review)):
            with suppress(ValueError):  # `verify` names a damaged one
                found[contender.id] = OptionReview.model_validate_json(text)
    return found
