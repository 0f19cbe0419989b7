"""The far end of the link: answers calls, and stops everything when the harness is gone."""

import os
import signal
import threading
from collections.abc import Callable

from innobench.server.remote import calls
from innobench.server.remote.channel import Channel

_CLEANING = 60  # seconds after which the agent just dies, and its children with it


def _own_pipes() -> tuple[int, int]:
    """Take standard input and output away from `print` and from children, either of which would garble messages."""
    pipes = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return pipes


class Agent:
    """Calls run on the main thread, since the servers that they start die with the thread that started them."""

    def __init__(self) -> None:
        self.services: dict[str, object] = {}
        self._channel: Channel | None = None
        self._ending = False
        self._main_thread = threading.get_ident()

    def say(self, message: str) -> None:
        """Tell the user, who sits at the other end."""
        if self._channel:
            self._channel.send({"say": message})

    def _interrupt(self, *_: object) -> None:
        # Only once: sshd's hang-up may follow the end of input, and must not cut the cleaning short.
        if not self._ending:
            self._ending = True
            raise KeyboardInterrupt

    def _on_end(self, _reason: str) -> None:
        signal.alarm(_CLEANING)
        signal.pthread_kill(self._main_thread, signal.SIGTERM)

    def serve(self, clean_up: Callable[[], None], timeout: float) -> None:
        try:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, self._interrupt)
            channel = self._channel = Channel(*_own_pipes(), timeout, self._on_end)
            while message := channel.receive():
                channel.send(calls.answer(self.services[message["service"]], message))
            self._ending = True
        except KeyboardInterrupt:
            pass
        finally:
            self._ending = True
            clean_up()
