"""Ratios between contenders, their verdicts, and the gate."""
