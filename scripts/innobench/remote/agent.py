"""The far end of the link: answers calls, and stops everything when the harness is gone."""

import os
import signal
import threading
from collections.abc import Callable, Mapping
from typing import cast

from innobench.remote import calls
from innobench.remote.channel import Channel

_CLEANING = 60  # seconds after which the agent just dies, and its children with it


def _own_pipes() -> tuple[int, int]:
    """Take standard input and output away from `print` and from children, either of which would garble messages."""
    pipes = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return pipes


def serve(services: Mapping[str, object], clean_up: Callable[[], None], timeout: float) -> None:
    """Calls run on the main thread, since the servers that they start die with the thread that started them."""
    ending = False

    def interrupt(*_: object) -> None:
        # Only once: sshd's hang-up may follow the end of input, and must not cut the cleaning short.
        nonlocal ending
        if not ending:
            ending = True
            raise KeyboardInterrupt

    def on_end(_reason: str) -> None:
        signal.alarm(_CLEANING)
        signal.pthread_kill(cast(int, threading.main_thread().ident), signal.SIGTERM)

    try:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, interrupt)
        channel = Channel(*_own_pipes(), timeout, on_end)
        while message := channel.receive():
            channel.send(calls.answer(services[message["service"]], message))
        ending = True
    except KeyboardInterrupt:
        pass
    finally:
        ending = True
        clean_up()
