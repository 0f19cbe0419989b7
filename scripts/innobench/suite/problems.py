"""Turning a failed validation into a message for the person who typed the suite."""

import typing

from pydantic import BaseModel, ValidationError

from innobench.suite.schema import Suite
from innobench.util.errors import InputError, nearest

MOST_PROBLEMS = 5
_FILE_KEYS = ("extends", "sizes")
_PLAIN = {
    "missing": "it is missing",
    "model_type": "it must be a table",
    "dict_type": "it must be a table",
    "list_type": "it must be a list",
    "too_short": "it must not be empty",
}


def model_in(annotation: object) -> type[BaseModel] | None:
    """The table that a field holds, alone or in a list."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(model_in, typing.get_args(annotation))), None)


def _keys_beside(place: tuple[int | str, ...]) -> list[str]:
    model: type[BaseModel] = Suite
    for step in place[:-1]:
        if isinstance(step, str) and step in model.model_fields:
            model = model_in(model.model_fields[step].annotation) or model
    return [*model.model_fields, *(_FILE_KEYS if model is Suite else ())]


def explain(error: ValidationError, origin: str) -> InputError:
    lines = []
    for problem in sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")[:MOST_PROBLEMS]:
        place = problem["loc"]
        name = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")
        if problem["type"] != "extra_forbidden":
            reason = _PLAIN.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        elif len(place) > 1 and place[-1] in Suite.model_fields:
            reason = "this key belongs at the top of the file, before the first [table]"
        else:
            reason = f"there is no such key. {nearest(str(place[-1]), _keys_beside(place))}"
        lines.append(f"{name}: {reason}")
    return InputError(f"{origin}: {lines[0]}", *lines[1:], "docs/suites.md lists every key and its limits.")
