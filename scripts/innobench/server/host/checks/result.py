"""What a host check returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from pydantic import JsonValue

from innobench.model.host import Finding


@dataclass(frozen=True)
class Result:
    """What a check saw, in words and as the `facts` that the manifest stores. With no facts, it could not tell."""

    state: str
    facts: Mapping[str, JsonValue] = field(default_factory=dict)
    fix: str = ""

    def warn(self, why: str, fix: str) -> Self:
        """`fix` is a command for the user to run."""
        return replace(self, state=f"{self.state}; {why}", fix=fix)

    def warn_if(self, unfit: bool, why: str, fix: str) -> Self:
        return self.warn(why, fix) if unfit else self

    def finding(self, check: str) -> Finding:
        if self.fix:
            return Finding(check=check, level="warn", state=self.state, advice=self.fix)
        return Finding(check=check, level="ok" if self.facts else "unknown", state=self.state)


NOT_SHOWN = Result("the kernel does not show it")


def write_command(value: str, path: str) -> str:
    return f"echo {value} | sudo tee /{path}"
