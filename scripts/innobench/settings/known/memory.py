"""Memory allocation"""

import re

from innobench.model.contender import Contender
from innobench.settings.kinds import choice
from innobench.settings.model import Observation, Target, Value
from innobench.settings.unit import Lines, Setting

SYSTEM = "system"


def allocators_in(text: str) -> str:
    """Those that some names of libraries show, or nothing."""
    return " and ".join(sorted(set(re.findall("(?:tc|je|mi)malloc", text))))


class Allocator(Setting):
    """It is no option of the server: the dynamic loader is told to load it first."""

    def write(self, value: Value, target: Target) -> Lines:
        return {}

    def read(self, seen: Observation, target: Target) -> Value | None:
        # MariaDB names its allocator itself, also one that is built into the program and so has no mapping.
        named = seen.variables.get("version_malloc_library")
        if named is None and seen.allocators is None:
            return None
        return allocators_in(" ".join([named or "", *(seen.allocators or ())])) or SYSTEM

    def effective(self, seen: Observation, target: Target) -> Value | None:
        return self.read(seen, target) or self.fixed(target)

    def to_preload(self, contender: Contender) -> str | None:
        wanted = self.wanted(target := Target(contender))
        return None if wanted in (None, SYSTEM) or self.fixed(target) else str(wanted)


ALLOCATOR = Allocator(
    name="allocator",
    options=(),
    summary="The library that allocates the server's memory. A build that is linked with one can use no other.",
    kind=choice(SYSTEM, "jemalloc", "tcmalloc", ranked=True, also={"glibc": SYSTEM}),
    fixed=lambda target: allocators_in(target.contender.build.get("libraries", "")) or None,
    later=True,
    advice="The server's error log may say why it did not load that library. Or give allocator another value.",
)

SETTINGS = [ALLOCATOR]
