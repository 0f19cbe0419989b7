"""Suites: TOML files that describe an experiment."""
