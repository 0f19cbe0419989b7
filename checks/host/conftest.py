"""Fixtures for the tests of the page."""

from support.page import browser, rich, visit

__all__ = ["browser", "rich", "visit"]
