"""Running a built innobench as a process of its own."""

import json
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from innobench.util.errors import Exit

_GRACE_SECONDS = 10


@dataclass(frozen=True)
class Child:
    """`path` is the store path of any release's build, and `env` is added to this process's environment."""

    path: Path
    env: dict[str, str] = field(default_factory=dict)

    @cached_property
    def catalogue(self) -> Any:
        return json.loads((self.path / "share/innobench/catalogue.json").read_text())

    @property
    def parts(self) -> dict[str, Path]:
        """The store paths of its `tools` and its `source`."""
        return {name: Path(self.catalogue[name]) for name in ("tools", "source")}

    def run(
        self, *arguments: str | Path, quiet: bool = False, watch: Callable[[int], None] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """It ends when this process does. Its messages reach the user unless it is `quiet`.

        `watch` is called with its process id twice a second.
        """
        with subprocess.Popen(
            [self.parts["tools"] / "bin/setpriv", "--pdeathsig", "TERM", self.path / "bin/innobench", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if quiet else None,
            env={**os.environ, **self.env},
            errors="replace",
        ) as process:
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        output, errors = process.communicate(timeout=0.5 if watch else None)
                        break
                    if watch:
                        watch(process.pid)
            except BaseException:
                # Ctrl-C has reached it as well, but a signal to this process alone has not.
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=_GRACE_SECONDS)
                process.terminate()
                process.communicate()
                raise
        if process.returncode == Exit.INTERRUPTED:
            raise KeyboardInterrupt
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)
