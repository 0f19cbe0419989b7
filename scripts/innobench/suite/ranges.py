"""A contender whose engine is a range `A..B` becomes one contender for each release, before a suite is validated."""

from contextlib import suppress
from typing import Any

from innobench import catalogue
from innobench.catalogue import Unavailable
from innobench.catalogue.pins import is_range
from innobench.suite.files import Document
from innobench.suite.values import as_list, with_ending


class Ranges:
    """Remembers the contenders that each range became, by its label and by its text."""

    def __init__(self, builds: object) -> None:
        self._builds = str(builds).strip().lower()
        self._members: dict[str, list[str]] = {}

    def _entries(self, entry: Any) -> list[Any]:
        if not (isinstance(entry, dict) and isinstance(request := entry.get("engine"), str) and is_range(request)):
            return [entry]
        label = entry.get("label")
        entries = [
            entry | {"engine": name} | ({"label": with_ending(str(label), f" {name}")} if label else {})
            for name in catalogue.load().written_out(request, self._builds)
        ]
        for name in filter(None, (request, label)):
            members = self._members.setdefault(str(name).lower(), [])
            members += [member["label" if label else "engine"] for member in entries]
        return entries

    def write_out(self, document: Document, *, only_available: bool = False) -> None:
        """`only_available` leaves a range with an unavailable end as it is, since it may yet be left out."""
        written = []
        for entry in as_list(document.get("contenders", [])):
            entries = [entry]
            with suppress(*[Unavailable] * only_available):
                entries = self._entries(entry)
            written += entries
        if self._members:
            document["contenders"] = written
        if members := self._members.get(str(document.get("baseline", "")).lower()):
            document["baseline"] = members[0]

    def requests(self, request: str) -> list[str]:
        """What one word of --engines stands for."""
        return list(dict.fromkeys(self._members.get(request.lower(), []))) or [
            entry["engine"] for entry in self._entries({"engine": request})
        ]
