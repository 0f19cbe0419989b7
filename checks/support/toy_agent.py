"""An agent with a small service, for testing the link without SSH or a server. Run it as a program."""

import os
import sys
import time
from pathlib import Path

from innobench.load.sql import Endpoint
from innobench.server.remote.agent import Agent
from innobench.util.errors import InputError, RunFault

AGENT = Agent()


class Toy:
    def pid(self) -> int:
        print("chatter on standard output")
        AGENT.say("a word for the user")
        return os.getpid()

    def echo(
        self, endpoint: Endpoint, files: dict[str, bytes], *, place: Path | None = None
    ) -> tuple[Endpoint, dict[str, bytes], Path | None]:
        return endpoint, files, place

    def fail(self, how: str) -> None:
        raise {
            "fault": RunFault("the server died", "signal 9"),
            "input": InputError("no such option"),
            "disk": OSError(28, "No space left on device"),
            "bug": KeyError("x"),
        }[how]

    def sleep(self, seconds: float, began: Path) -> None:
        began.touch()
        time.sleep(seconds)

    def _private(self) -> None:
        raise AssertionError


if __name__ == "__main__":
    print("Welcome to this host!\n{not json", end="", flush=True)
    AGENT.services["toy"] = Toy()
    AGENT.serve(Path(sys.argv[1]).touch, float(sys.argv[2]))
