"""A changed record is checked as a new one is."""

import pytest
from pydantic import ValidationError

from innobench.model.cell import Point

POINT = Point(scenario="rw-local", workload="w", buffer_pool_bytes=1, threads=1)


def test_only_the_named_fields_change():
    assert POINT.changed(threads=8).model_dump() == POINT.model_dump() | {"threads": 8}
    assert not POINT.changed(scenario="ro-local").writes


def test_a_wrong_value_or_field_is_refused():
    with pytest.raises(ValidationError):
        POINT.changed(threads="many")
    with pytest.raises(TypeError, match="no field thread"):
        POINT.changed(thread=8)
