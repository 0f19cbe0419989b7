"""The user's own pins: one JSON file each, beside links that keep their files in the store."""

import os
from pathlib import Path

from pydantic import ValidationError

from innobench.catalogue.pins import Pin
from innobench.catalogue.roots import is_root_link
from innobench.util.errors import InputError
from innobench.util.files import write_whole


def folder() -> Path:
    if chosen := os.environ.get("INNOBENCH_ENGINES"):
        return Path(chosen).absolute()
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")  # noqa: PTH111 (it never raises)
    return Path(data) / "innobench" / "engines"


def read() -> list[Pin]:
    """Newest version first."""
    pins = []
    for path in sorted(folder().glob("*.json")) if os.access(folder(), os.R_OK) else []:
        try:
            pins.append(Pin.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise InputError(
                f"{path} is not an engine's pin", "Move it away. If it was a pin, add the engine again."
            ) from None
    return sorted(pins, key=lambda pin: pin.engine.release, reverse=True)


def write(pin: Pin) -> None:
    write_whole(folder() / f"{pin.engine.id}.json", pin.model_dump_json(indent=2, exclude={"built"}) + "\n")


def remove(engine_id: str) -> None:
    (folder() / f"{engine_id}.json").unlink(missing_ok=True)
    for link in filter(is_root_link, (folder() / f"{engine_id}.{suffix}" for suffix in ("input", "engine"))):
        link.unlink()
