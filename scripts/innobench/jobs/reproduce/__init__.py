"""Rebuilding a campaign's environment, running it again, and judging whether it came out the same."""
