"""Messages over a pair of pipes, with heartbeats, since a cut cable closes no pipe.

Each message is a line of JSON and each heartbeat an empty line. Both ends work alike.
"""

import contextlib
import json
import os
import queue
import select
import threading
from collections.abc import Callable
from typing import Any

from innobench.util.errors import InputError, parsed
from innobench.util.units import parse_duration

GREETING = b"innobench-channel-1"
_BEATS = 10  # heartbeats in one timeout

Message = dict[str, Any]


def link_timeout() -> float:
    """How long a silent peer counts as alive."""
    name = "INNOBENCH_LINK_TIMEOUT"
    seconds = parsed(name, parse_duration, os.environ.get(name) or "30s")
    if not 1 <= seconds <= 3600:
        raise InputError(f"{name} must lie between 1s and 1h", "Unset it to get 30s.")
    return seconds


class Channel:
    """Owns both descriptors. `on_end` is called once, from another thread, with the reason why the peer is gone.

    The timeout starts with the peer's greeting, so a person has time to answer ssh's questions.
    """

    def __init__(self, incoming: int, outgoing: int, timeout: float, on_end: Callable[[str], None]) -> None:
        self._timeout = timeout
        self._on_end = on_end
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._outbox.put(b"\n" + GREETING + b"\n")
        threading.Thread(target=self._listen, args=(incoming,), daemon=True).start()
        threading.Thread(target=self._speak, args=(outgoing,), daemon=True).start()

    def send(self, message: Message) -> None:
        """Never waits, so a full pipe cannot hold up the thread that has to stop the server."""
        self._outbox.put(json.dumps(message).encode() + b"\n")

    def receive(self) -> Message | None:
        """The next message, or None once the peer is gone."""
        if (message := self._inbox.get()) is None:
            self._inbox.put(None)
        return message

    def hang_up(self) -> None:
        self._outbox.put(None)

    def _speak(self, descriptor: int) -> None:
        with contextlib.suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
            while True:
                try:
                    data = self._outbox.get(timeout=self._timeout / _BEATS)
                except queue.Empty:
                    data = b"\n"
                if data is None:
                    return
                pipe.write(data)
                pipe.flush()

    def _listen(self, descriptor: int) -> None:
        try:
            reason = self._read_lines(descriptor)
        except (OSError, ValueError) as error:
            reason = f"what came from it could not be read ({error})"
        os.close(descriptor)
        self._on_end(reason)
        self._inbox.put(None)

    def _read_lines(self, descriptor: int) -> str:
        poll = select.poll()
        poll.register(descriptor, select.POLLIN)
        greeted = False
        pending = bytearray()
        # Any byte is a sign of life, so a large message on a slow link is not taken for silence.
        while poll.poll(self._timeout * 1000 if greeted else None):
            if not (chunk := os.read(descriptor, 1 << 16)):
                return "the connection closed"
            pending += chunk
            if b"\n" not in chunk:
                continue
            *lines, pending = pending.split(b"\n")
            for line in filter(None, lines):
                if greeted:
                    self._inbox.put(json.loads(line))
                else:
                    greeted = line == GREETING  # a login script may have printed something first
        return f"it was silent for {self._timeout:g} s"
