"""Calling a function in a process that ends with the call, so that the libraries it imports do not stay in memory."""

import multiprocessing
import signal
from collections.abc import Callable
from typing import TypeVar

from innobench.util.errors import HostError

_Result = TypeVar("_Result")


def call_in_child(function: Callable[[], _Result]) -> _Result:
    """Its result, or its error."""
    fork = multiprocessing.get_context("fork")
    receiver, sender = fork.Pipe(duplex=False)

    def answer() -> None:
        receiver.close()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        try:
            sender.send((function(), None))
        except Exception as error:
            sender.send((None, error))

    child = fork.Process(target=answer)
    with receiver:
        with sender:
            child.start()
        try:
            result: _Result
            result, error = receiver.recv()
        except EOFError:
            raise HostError("a process of innobench ended without an answer", "The host may lack memory.") from None
        finally:
            child.kill()
            child.join()
    if error:
        raise error
    return result
