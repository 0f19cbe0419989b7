"""What a host check is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from innobench.model.host import Finding
from innobench.server.host.machine import Machine

# Facts by name, as the manifest stores them.
State = dict[str, Any]


@dataclass(frozen=True)
class Advice:
    why: str
    command: str


class Check(ABC):
    """Only `read` looks at the machine. The words and the advice follow from the state alone."""

    name: str
    unknown = "the kernel does not show it"

    @abstractmethod
    def read(self, machine: Machine) -> State | None: ...

    @abstractmethod
    def describe(self, state: State) -> str: ...

    @abstractmethod
    def advise(self, state: State) -> Advice | None: ...

    def judge(self, state: State | None) -> Finding:
        if state is None:
            return Finding(check=self.name, level="unknown", state=self.unknown)
        seen = self.describe(state)
        if advice := self.advise(state):
            return Finding(check=self.name, level="warn", state=f"{seen}; {advice.why}", advice=advice.command)
        return Finding(check=self.name, level="ok", state=seen)


def write_command(value: str, path: str) -> str:
    return f"echo {value} | sudo tee /{path}"
