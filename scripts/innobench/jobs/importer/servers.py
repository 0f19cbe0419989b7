"""The files that describe the server of a run: variables, status, my.cnf, error log and pt-mysql-summary."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

from innobench.jobs.importer import names
from innobench.jobs.importer.source import File
from innobench.model.engine import Engine
from innobench.privacy.options import without_logins
from innobench.results.reader import parse_table
from innobench.results.writer import to_table
from innobench.settings.server_files import kept_of
from innobench.util.grouping import grouped
from innobench.util.text import printable
from innobench.util.units import GIB, MIB

# A status that has counted fewer statements than this was taken before any load.
_FRESH_QUESTIONS = 1000
_ROW = re.compile(r'"?([\w.]+)"?(?: *[\t,;|=]| |$)(.*)', re.ASCII)
_KEY_NAMES = {"version", "hostname", "innodb_buffer_pool_size", "uptime", "questions"}
_SHOW_VARIABLES = re.compile(r"Variable_name\W+Value\b.*\bauto_increment_increment\b", re.DOTALL)
_USUAL_CHUNK = 128 * MIB
# MariaDB has no chunks any more, and takes memory in extents of this size.
_EXTENT = 8 * MIB


@dataclass(eq=False)
class ServerFiles:
    """`files` has the text for a start's folder by name. `source` is the file that tells the version."""

    files: dict[str, str] = field(default_factory=dict)
    source: str = ""
    version: str = ""
    comment: str = ""
    host: str = ""
    pool_bytes: int | None = None
    chunk_bytes: int | None = None
    instances: int | None = None
    started: date | None = None

    @property
    def engine(self) -> Engine | None:
        return names.engine_of_server(self.version, self.comment)

    @property
    def engine_from_source(self) -> Engine | None:
        """A build from source names no maker. Percona's and MariaDB's versions would have more than three numbers."""
        plain = self.comment == "Source distribution" and re.fullmatch(r"\d+\.\d+\.\d+(?:-log)?", self.version)
        return names.engine_of_server(self.version, "", "mysql") if plain else None

    def rounded_up(self, tier: int) -> bool:
        """Whether the pool is the tier, rounded up to chunk size × instances. Defaults stand in for absent values."""
        instances = [1] if tier < GIB else [self.instances] if self.instances else [1, 8]
        steps = [(self.chunk_bytes or _USUAL_CHUNK) * number for number in instances]
        steps += [_EXTENT] if "mariadb" in self.version.lower() else []
        return self.pool_bytes != tier and any(self.pool_bytes == tier + -tier % step for step in steps)


class _Offer(NamedTuple):
    kind: str
    words: frozenset[str]
    file: File


class Servers:
    """A file applies to the logs in its folder whose names have all of its words: Tier2G.vars.txt to Tier2G_RW_1th.

    It also applies to a log that is alone in its folder, and to those in folders below that only name a run.
    """

    def __init__(self) -> None:
        self._folders: dict[PurePosixPath, list[_Offer]] = defaultdict(list)
        self._servers: dict[tuple[_Offer, ...], ServerFiles] = {}

    def offer(self, file: File) -> bool:
        if found := names.server_file_of(file.name):
            self._folders[file.name.parent].append(_Offer(*found, file))
        return found is not None

    def offer_by_content(self, heads: dict[File, str], logs: Sequence[PurePosixPath]) -> set[File]:
        """Take the output of SHOW VARIABLES under any name. Words of that name which no log has are passed over.

        Files that would serve the same logs are taken only if they agree on the server.
        """
        beside = grouped(logs, lambda log: log.parent)
        offers = []
        for file, head in heads.items():
            neighbours = beside.get(file.name.parent, [])
            named = any(offer.kind == "variables.txt" for offer in self._folders.get(file.name.parent, []))
            if named or not _SHOW_VARIABLES.search(head):
                continue
            if any(not names.names_another_run(file.name, log) for log in neighbours):
                known = {word for log in neighbours for word in names.words_of(PurePosixPath(log.name))}
                offers.append(_Offer("variables.txt", names.telling_words(file.name) & known, file))
        taken = set()
        for first, *others in grouped(offers, lambda offer: (offer.file.name.parent, offer.words)).values():
            if all(_identity(other.file) == _identity(first.file) for other in others):
                self._folders[first.file.name.parent].append(first)
                taken |= {first.file, *(other.file for other in others)}
                for other in others:
                    other.file.remark("more variables of a server that another file describes, so not imported")
        return taken

    def of(self, log: File, *, alone: bool) -> ServerFiles:
        fitting: list[_Offer] = []
        for folder in log.name.parents:
            words, found = names.words_of(log.name.relative_to(folder)), {offer.kind for offer in fitting}
            wanted = [offer for offer in self._folders.get(folder, []) if offer.kind not in found]
            fitting += [offer for offer in wanted if offer.words <= words]
            if alone and folder == log.name.parent:
                rest = [offer for offer in wanted if not names.names_another_run(offer.file.name, log.name)]
                kinds = [offer.kind for offer in rest]
                fitting += [offer for offer in rest if offer not in fitting and kinds.count(offer.kind) == 1]
            if not names.only_names_a_run(folder.name):
                break
        most_words = {offer.kind: len(offer.words) for offer in sorted(fitting, key=lambda offer: len(offer.words))}
        chosen = tuple(offer for offer in fitting if len(offer.words) == most_words[offer.kind])
        if chosen not in self._servers:
            self._servers[chosen] = _read(chosen)
        return self._servers[chosen]

    def unused(self) -> list[File]:
        used = {offer for chosen in self._servers for offer in chosen}
        return [offer.file for offers in self._folders.values() for offer in offers if offer not in used]


def _identity(file: File) -> list[str | None]:
    values = _values(file.text() or "")
    return [values.get(name) for name in ("version", "hostname", "innodb_buffer_pool_size")]


def _read(offers: Iterable[_Offer]) -> ServerFiles:
    server = ServerFiles()
    # Variables are the best source. Of `Tier2G.vars` and `Tier2G.vars.txt`, Percona's script now writes the second.
    for kind, _, file in sorted(
        offers, key=lambda offer: (offer.kind != "variables.txt", offer.file.name.suffix != ".txt")
    ):
        if (text := file.text()) is not None and (problem := _take(server, str(file.name), kind, text)):
            file.damaged(problem)
    return server


def _take(server: ServerFiles, name: str, kind: str, text: str) -> str | None:
    """Add one file to the server, and say what is wrong with it."""
    if not text.strip():
        return "left out: the file is empty"
    values: dict[str, str] = {}
    if kind in ("variables.txt", "status.txt"):
        if not (values := _values(text)):
            beginning = without_logins(text.strip())[:100]
            return f"left out: it is not a table of names and values; it begins with {beginning!r}"
        if any(parse_table(text).get(key) != values[key] for key in values.keys() & _KEY_NAMES):
            text = to_table(values)
    if kind == "status.txt":
        fresh = (_count(values.get("questions", "")) or 0) < _FRESH_QUESTIONS
        stated = re.search("before|after", PurePosixPath(name).name.lower())
        kind = f"status-{stated[0] if stated else 'before' if fresh else 'after'}.txt"
    if kind in server.files:
        return f"left out: duplicate, since another file already serves as {kind}"
    server.files[kind] = kept_of(kind, text)
    if kind == "pt-mysql-summary.txt":
        _take_summary(server, name, text)
    elif kind == "variables.txt":
        server.source, server.pool_bytes = name, _count(values.get("innodb_buffer_pool_size", ""))
        server.chunk_bytes = _count(values.get("innodb_buffer_pool_chunk_size", ""))
        server.instances = _count(values.get("innodb_buffer_pool_instances", ""))
        facts = (printable(values.get(key, "").strip()) for key in ("version", "version_comment", "hostname"))
        server.version, server.comment, server.host = facts
        if "innodb_buffer_pool_size" in values and not server.pool_bytes:
            return f"its innodb_buffer_pool_size, {values['innodb_buffer_pool_size'][:40]!r}, is not a number of bytes"
        if not server.version:
            return "it has no `version`, so it is cut off or filtered; the variables that it has are used"
    return None


def _values(text: str) -> dict[str, str]:
    """From the mysql client's batch or boxed output, or from what a terminal or a spreadsheet made of it."""
    rows = (_ROW.match(line.strip().removeprefix("| ").removesuffix("|")) for line in text.splitlines())
    values = {row[1].lower(): row[2].strip().rstrip(",;").strip('"') for row in rows if row}
    values.pop("variable_name", None)
    return values if values.keys() & _KEY_NAMES or any(key.startswith("innodb_") for key in values) else {}


def _count(text: str) -> int | None:
    return int(text) or None if re.fullmatch(r"\d{1,18}\s*", text, re.ASCII) else None


def _take_summary(server: ServerFiles, name: str, text: str) -> None:
    if not server.version and (match := re.search(r" Version \| (\S+) ?(.*)", text)):
        server.source, server.version, server.comment = name, printable(match[1]), printable(match[2].strip())
    if not server.host and (match := re.search(r" Hostname \| (\S+)", text)):
        server.host = printable(match[1])
    if match := re.search(r" Started \| (\d{4}-\d\d-\d\d)", text):
        with suppress(ValueError):
            server.started = date.fromisoformat(match[1])
