"""What a suite may say of a contender that already runs."""

import os
from pathlib import Path

from innobench.util.text import listing

_FOR_ENGINES = (
    "engine",
    "settings",
    "my_cnf",
    "my_cnf_file",
    "buffer_pool",
    "tolerate",
    "isolation",
    "kernel",
    "stand_ins",
    "optional",
)


def engine_or_connect(raw: object) -> object:
    """An entry of [[contenders]]. A resolved suite spells out the keys that are empty."""
    if not isinstance(raw, dict):
        return raw
    if not raw.get("connect"):
        # With a key that is unknown, the advice on its spelling says more.
        if "engine" not in raw and raw.keys() <= {*_FOR_ENGINES, "connect", "label"}:
            raise ValueError("it needs an engine, or connect for a server that already runs")
        return {**raw, "connect": None}
    problems = [] if raw.get("label") else ["connect needs a label, which is the server's name in results"]
    if stray := [name for name in _FOR_ENGINES if raw.get(name)]:
        problems.append(f"innobench takes a server that already runs as it is, so remove {listing(stray)}")
    if problems:
        raise ValueError("; ".join(problems))
    return {name: value for name, value in raw.items() if name != "engine"}


def beside(folder: Path, file: Path | str) -> Path:
    return (folder / os.path.expanduser(file)).absolute()  # noqa: PTH111 (pathlib's raises for an unknown user)
