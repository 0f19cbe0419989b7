"""The cause behind an error or another answer, and how to get past it."""

from innobench.jobs.upgrade.findings.causes.cause import Cause
from innobench.jobs.upgrade.findings.causes.differences import of_difference
from innobench.jobs.upgrade.findings.causes.errors import of_error

__all__ = ["Cause", "of_difference", "of_error", "reserved_word"]


def reserved_word(word: str) -> Cause:
    remedy = f"{word.upper()} is a reserved word on this engine. Write `{word}`, with backticks."
    return Cause(f"reserved word {word.lower()}", remedy)
