"""Statements that are made up to reach what a log may not."""

from typing import NamedTuple


class Trial(NamedTuple):
    """They run on both servers as a log's do, on a connection of their own, in a transaction that is rolled back.

    Whatever differs is a finding on `subject`, such as `view shop.sales`. It counts as run if the last statement works
    on the current engine. `as_admin` runs before them on both servers, with all rights, and is not compared.
    """

    subject: str
    database: str
    statements: list[bytes]
    as_admin: tuple[bytes, ...] = ()
