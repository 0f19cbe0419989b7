"""The base of all values that are stored or sent."""

from typing import Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value that can be stored as JSON or sent to another host."""

    model_config = ConfigDict(frozen=True)

    def changed(self, **fields: object) -> Self:
        """A copy with other values in these fields. Unlike pydantic's own copy, it is validated."""
        if unknown := fields.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)}")
        return self.model_validate({name: getattr(self, name) for name in self.model_fields_set} | fields)
