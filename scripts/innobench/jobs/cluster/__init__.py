"""Spreading one campaign over several hosts, and joining what they measured."""
