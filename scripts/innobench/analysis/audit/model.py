"""What an audit finds."""

from typing import Literal

from innobench.util.record import Record

Reason = Literal["unintended", "connected", "ability", "builds", "asked"]
Kind = Literal["setting", "option", "host", "build", "dataset", "isolation"]

ASKED = "The suite asks for this."
ALLOWED = "This is allowed by the suite."


class Inequality(Record):
    """Something that was unequal, or an option that was not taken as written. `values` is by contender id.

    `tolerated` marks one that the suite allows under `tolerate`; its reason is then `asked`. `tiers` has the values at
    each pool size at which it holds, and is empty for what does not depend on the tier.
    """

    subject: str
    kind: Kind
    reason: Reason
    values: dict[str, str]
    sentence: str
    tolerated: bool = False
    tiers: dict[int, dict[str, str]] = {}


class OtherVariable(Record):
    """A server variable that differed and that no setting covers."""

    name: str
    values: dict[str, str]


class Audit(Record):
    """`equal` holds each setting that was read from every contender and was the same on all.

    `not_compared` names the variables whose values are hidden.
    """

    differences: list[Inequality] = []
    equal: dict[str, str] = {}
    other_variables: list[OtherVariable] = []
    not_compared: list[str] = []
    notes: list[str] = []

    @property
    def unintended(self) -> list[Inequality]:
        return [difference for difference in self.differences if difference.reason == "unintended"]
