"""Waiting for a condition, with a bound that only a hang reaches."""

import time


def eventually(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} did not hold within {seconds} s"
        time.sleep(0.02)
    return value
