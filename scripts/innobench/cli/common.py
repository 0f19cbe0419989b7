"""What every command module needs."""

import sys

import typer


def new_app() -> typer.Typer:
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def say(message: str) -> None:
    """Messages go to standard error, so that standard output holds only data."""
    print(message, file=sys.stderr, flush=True)
