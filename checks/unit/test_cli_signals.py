"""Requests to stop."""

import subprocess
import sys

STOPPED_WHILE_FREEING = """
import signal, time
from innobench.cli import signals

class Connection:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

signals.install()
try:
    Connection()
    time.sleep(30)
except KeyboardInterrupt:
    print("stopped")
"""


def test_a_request_that_comes_while_an_object_is_freed_is_not_lost():
    done = subprocess.run([sys.executable, "-c", STOPPED_WHILE_FREEING], capture_output=True, text=True, check=True)
    assert done.stdout == "stopped\n" and "KeyboardInterrupt" not in done.stderr
