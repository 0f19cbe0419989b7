"""Servers that already run, which a suite names with `connect`."""
