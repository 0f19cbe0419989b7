"""Closures in a graph of store paths. A Nix build gets the graph as a list, and `graph_of` makes a table by path."""

import base64
from collections.abc import Sequence
from typing import Any

from innobench.model.engine import Closure

BASE32 = "0123456789abcdfghijklmnpqrsvwxyz"


def sri(digest: str) -> str:
    """A SHA-256 in any of Nix's spellings, as `sha256-BASE64`."""
    if digest.startswith("sha256-"):
        return digest
    text = digest.removeprefix("sha256:")
    if len(text) == 64:
        raw = bytes.fromhex(text)
    else:
        raw = sum(BASE32.index(letter) << 5 * place for place, letter in enumerate(text[::-1])).to_bytes(32, "little")
    return f"sha256-{base64.b64encode(raw).decode()}"


def closure_in(graph: Any, path: str) -> Closure:
    entries = graph if isinstance(graph, dict) else {entry["path"]: entry for entry in graph}
    hashes: dict[str, str] = {}
    queue = [path]
    while queue:
        current = queue.pop()
        if current not in hashes:
            hashes[current] = sri(entries[current]["narHash"])
            queue += entries[current]["references"]
    return Closure(path=path, nar_hash=hashes[path], requisites=dict(sorted(hashes.items())))


def graph_of(closures: Sequence[Closure]) -> dict[str, dict[str, object]]:
    """A graph in which `closure_in` finds these closures again."""
    references = {closure.path: list(closure.requisites) for closure in closures}
    return {
        path: {"narHash": nar_hash, "references": references.get(path, [])}
        for closure in closures
        for path, nar_hash in closure.requisites.items()
    }
