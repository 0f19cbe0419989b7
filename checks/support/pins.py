"""Made-up catalogues."""

import platform
import re

import pytest

from innobench.catalogue import Pin
from innobench.model.engine import Engine

needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the pinned binaries are built for x86-64")


def pins_of(available, unavailable=""):
    """From words such as `mysql-8.4.9:nixpkgs`, in order of preference."""
    pins = []
    for words, reason in ((available, None), (unavailable, "no mirror has it")):
        for word in words.split():
            name, origin = word.split(":")
            family, version = re.match(r"(\w+)-([\d.]+(?:-\d+)?)", name).groups()
            url = f"https://vendor.test/{'long/' * 20}{name}.tar.gz" if origin in ("vendor", "source") else None
            pins.append(
                Pin(engine=Engine(id=name, family=family, version=version, origin=origin), reason=reason, url=url)
            )
    return pins
