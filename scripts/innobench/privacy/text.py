"""Text from a user's data."""

from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import core_schema

from innobench.privacy import HIDDEN

# As pydantic's context: read a record so that its texts print whole, or write it with only their masked forms.
LITERALS = {"literals": True}
MASKED = {"masked": True}


@dataclass(frozen=True)
class UserText:
    """It prints as `masked` unless the user has `asked` for the values. In a record, it is stored as `literal`."""

    literal: str = field(default="", repr=False)
    masked: str = ""
    asked: bool = False

    def __str__(self) -> str:
        return self.literal if self.asked else self.masked

    def __bool__(self) -> bool:
        return bool(self.literal)

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: Any, _handler: Any) -> core_schema.CoreSchema:
        stored = core_schema.plain_serializer_function_ser_schema(_write, info_arg=True)
        return core_schema.with_info_plain_validator_function(_read, serialization=stored)


def _read(value: object, info: core_schema.ValidationInfo) -> UserText:
    """Text that comes with no masked form is hidden whole."""
    if isinstance(value, str):
        value = UserText(value, value and HIDDEN)
    if not isinstance(value, UserText):
        raise ValueError("it must be text")
    return replace(value, asked=True) if info.context == LITERALS else value


def _write(text: UserText, info: core_schema.SerializationInfo) -> str:
    return text.masked if info.context == MASKED else text.literal
