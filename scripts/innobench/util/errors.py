"""Errors, classed by who must act, and the exit codes that they map to."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TypeVar

_Value = TypeVar("_Value")


class Exit(IntEnum):
    DONE = 0
    FINDING = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130


class InnobenchError(Exception):
    """A failure that the user can act on: one line of cause, then lines of evidence and the fix.

    `engine` is the id of the engine that it is about, and `log` that server's error log, where they are known.
    """

    exit_code = Exit.BAD_INPUT

    def __init__(self, cause: str, *details: str, engine: str | None = None, log: str = "") -> None:
        super().__init__(cause, *details)
        self.engine = engine
        self.log = log
        self.cause = cause
        self.details = [line for detail in details for line in detail.splitlines() if line.strip()]

    def __str__(self) -> str:
        return "\n  ".join([self.cause, *self.details])


class InputError(InnobenchError):
    """The suite, an option or a file that the user gave must change."""


class HostError(InnobenchError):
    """The machine must change: it lacks memory, disk, a program or a permission."""


class RunFault(InnobenchError):
    """A server, sysbench or a collector failed. Nobody need act yet, since another attempt may work."""

    exit_code = Exit.FINDING


@contextmanager
def about_engine(engine: str) -> Iterator[None]:
    """Mark what goes wrong inside as that engine's, unless the host is at fault."""
    try:
        yield
    except (InputError, RunFault) as error:
        error.engine = engine
        raise


def parsed(option: str, parse: Callable[[str], _Value], text: str) -> _Value:
    try:
        return parse(text)
    except ValueError as error:
        raise InputError(f"{option}: {error}") from None


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name closest to a misspelt one, or else lists the known names."""
    names = sorted(known)
    if close := difflib.get_close_matches(word.lower(), names, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(names)}."
