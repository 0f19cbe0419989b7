"""The cause behind an error or another answer, and how to get past it."""

from typing import NamedTuple

from innobench.model.engine import Engine


class Cause(NamedTuple):
    """Neither holds a value. An empty `name` means that the cause is unknown, so it is merged with no other."""

    name: str
    remedy: str


def reserved_word(word: str) -> Cause:
    remedy = f"{word.upper()} is a reserved word on this engine. Write `{word}`, with backticks."
    return Cause(f"reserved word {word.lower()}", remedy)


def of_error(code: int, message: str, query: str, candidate: Engine) -> Cause:
    """For an error or a warning that only the candidate gives. `message` is masked, and `query` is a fingerprint."""
    return Cause("", "")


def of_difference(query: str, types: tuple[str, ...], current: Engine, candidate: Engine) -> Cause:
    """For a statement that returns or stores other values. `types` are those of the columns that differ, if known."""
    return Cause("", "")
