"""A campaign in the background, watched through a terminal as a user would watch it."""

import os
import pty
import re
import select
import subprocess
from contextlib import suppress

import psutil

from support.command import command
from support.polling import eventually

SERVERS = ("mysqld", "mariadbd")


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


class Watched:
    """Use it in a `with` block. It remembers each descendant that it sees, so that strays can be found."""

    def __init__(self, *arguments, prefix=(), env=None):
        self._screen, terminal = pty.openpty()
        self.process = subprocess.Popen(
            [*map(str, prefix), *command(), *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=terminal,
            env={**os.environ, "COLUMNS": "200", **(env or {})},
        )
        os.close(terminal)
        self.output = ""
        self.seen = set()
        self._place = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._screen)

    def descendants(self):
        with suppress(psutil.NoSuchProcess):
            self.seen.update(found := psutil.Process(self.process.pid).children(recursive=True))
            return found
        return []

    def _read(self):
        while select.select([self._screen], [], [], 0)[0]:
            try:
                self.output += os.read(self._screen, 65536).decode(errors="replace")
            except OSError:
                break

    def until(self, pattern):
        """Wait for the next time that the screen shows this, and note what runs then."""

        def shown():
            ended = self.process.poll() is not None
            self._read()
            match = re.compile(pattern).search(self.output, self._place)
            assert match or not ended, f"it ended before showing {pattern}:\n{self.output}"
            return match

        self._place = eventually(shown, 300).end()
        self.descendants()

    def child(self, *names):
        def named():
            assert self.process.poll() is None, f"it ended before starting {names}"
            for process in alive(self.descendants()):
                with suppress(psutil.NoSuchProcess):
                    if process.name() in names:
                        return process
            return None

        return eventually(named, 300)

    def finish(self):
        def ended():
            self._read()
            return self.process.poll() is not None

        self.descendants()
        eventually(ended, 600)
        self._read()
        assert "Traceback" not in self.output, self.output
        return self.process.returncode

    def assert_nothing_left(self):
        assert self.seen
        eventually(lambda: not alive(self.seen), 30)
