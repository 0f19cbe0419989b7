"""Rows that are the same on every engine, and how they get there."""
