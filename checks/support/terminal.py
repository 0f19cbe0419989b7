"""A real pseudo-terminal in place of a standard stream of this process."""

import os
import pty
import re
import sys
import termios
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

STYLE = re.compile(r"\x1b\[[0-9;]*m")


def _read_all(screen):
    shown = b""
    with suppress(OSError):
        while chunk := os.read(screen, 65536):
            shown += chunk
    return shown.decode().replace("\r\n", "\n")


def on_terminal(monkeypatch, stream, action, *, columns=120, **env):
    """What `action` writes to the `stream`, which is "stdout" or "stderr"."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    with ThreadPoolExecutor(1) as pool:
        shown = pool.submit(_read_all, screen)
        with monkeypatch.context() as patch, os.fdopen(terminal, "w", encoding="utf-8") as file:
            for name in ("COLUMNS", "NO_COLOR"):
                patch.delenv(name, raising=False)
            for name, value in {"TERM": "xterm", **env}.items():
                patch.setenv(name, value)
            patch.setattr(sys, stream, file)
            action()
    os.close(screen)
    return shown.result()
