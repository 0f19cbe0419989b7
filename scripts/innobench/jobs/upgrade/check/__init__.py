"""Trying the statements of a query log on each contender."""
