"""The files that describe the server of a run: variables, status, my.cnf, error log and pt-mysql-summary."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath

from innobench.jobs.importer import names
from innobench.jobs.importer.notices import Notices
from innobench.jobs.importer.source import File, decode
from innobench.model.engine import Engine
from innobench.privacy.options import without_logins
from innobench.results.reader import parse_table
from innobench.results.writer import to_table
from innobench.settings.server_files import kept_of
from innobench.util.text import printable

# A status that has counted fewer statements than this was taken before any load.
_FRESH_QUESTIONS = 1000
_ROW = re.compile(r'"?([\w.]+)"?(?: *[\t,;|=]| |$)(.*)', re.ASCII)
_TELLING = {"version", "hostname", "innodb_buffer_pool_size", "uptime", "questions"}


@dataclass(eq=False)
class ServerFiles:
    """`files` holds the content for a start's folder, by the name that it gets there."""

    files: dict[str, bytes] = field(default_factory=dict)
    witness: str = ""
    version: str = ""
    comment: str = ""
    host: str = ""
    pool_bytes: int | None = None
    started: date | None = None

    @property
    def engine(self) -> Engine | None:
        return names.engine_of_server(self.version, self.comment)


class Servers:
    """A file applies to the logs in its folder whose names have all of its words: Tier2G.vars.txt to Tier2G_RW_1th.

    It also applies to a log that is alone in its folder, and to those in folders below that only name a run.
    """

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._folders: dict[PurePosixPath, list[tuple[str, frozenset[str], File]]] = defaultdict(list)
        self._servers: dict[tuple[File, ...], ServerFiles] = {}

    def offer(self, file: File) -> bool:
        if found := names.server_file_of(file.name):
            self._folders[file.name.parent].append((*found, file))
        return found is not None

    def of(self, log: File, *, alone: bool) -> ServerFiles:
        fitting: list[tuple[str, frozenset[str], File]] = []
        for folder in log.name.parents:
            words = names.words_of(log.name.relative_to(folder))
            wanted = [
                entry for entry in self._folders.get(folder, []) if entry[0] not in {kind for kind, _, _ in fitting}
            ]
            named = [entry for entry in wanted if entry[1] <= words]
            fitting += named
            if alone and folder == log.name.parent:
                rest = [entry for entry in wanted if not names.names_another_run(entry[2].name, log.name)]
                kinds = [kind for kind, _, _ in rest]
                fitting += [entry for entry in rest if entry not in named and kinds.count(entry[0]) == 1]
            if not names.only_names_a_run(folder.name):
                break
        closest = {kind: max(len(own) for other, own, _ in fitting if other == kind) for kind, _, _ in fitting}
        chosen = {file: kind for kind, own, file in fitting if len(own) == closest[kind]}
        if (key := tuple(chosen)) not in self._servers:
            self._servers[key] = self._read(chosen)
        return self._servers[key]

    def unused(self) -> list[File]:
        used = {file for files in self._servers for file in files}
        return [file for entries in self._folders.values() for _, _, file in entries if file not in used]

    def _read(self, chosen: dict[File, str]) -> ServerFiles:
        server = ServerFiles()
        for file, kind in sorted(chosen.items(), key=_precedence):
            if (content := file.read(self._notices)) is None:
                continue
            if problem := _take(server, str(file.name), kind, content):
                self._notices.damaged(str(file.name), problem)
        return server


def _precedence(entry: tuple[File, str]) -> tuple[bool, bool]:
    """Variables are the best witness, and of `Tier2G.vars` and `Tier2G.vars.txt` the second has today's name."""
    file, kind = entry
    return kind != "variables.txt", file.name.suffix != ".txt"


def _take(server: ServerFiles, name: str, kind: str, content: bytes) -> str | None:
    """Add one file to the server, and say what is wrong with it."""
    text = decode(content)
    if not text.strip():
        return "left out: the file is empty"
    values: dict[str, str] = {}
    if kind in ("variables.txt", "status.txt"):
        if not (values := _values(text)):
            beginning = without_logins(text.strip())[:100]
            return f"left out: it is not a table of names and values; it begins with {beginning!r}"
        if any(parse_table(text).get(key) != values[key] for key in values.keys() & _TELLING):
            content = to_table(values).encode()
    if kind == "status.txt":
        fresh = (_count(values.get("questions", "")) or 0) < _FRESH_QUESTIONS
        stated = re.search("before|after", PurePosixPath(name).name.lower())
        kind = f"status-{stated[0] if stated else 'before' if fresh else 'after'}.txt"
    if kind in server.files:
        return f"left out: duplicate, since another file already serves as {kind}"
    server.files[kind] = kept_of(kind, decode(content)).encode()
    if kind == "pt-mysql-summary.txt":
        _take_summary(server, name, text)
    elif kind == "variables.txt":
        server.witness, server.pool_bytes = name, _count(values.get("innodb_buffer_pool_size", ""))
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
    return values if values.keys() & _TELLING or any(key.startswith("innodb_") for key in values) else {}


def _count(text: str) -> int | None:
    return int(text) or None if re.fullmatch(r"\d{1,18}\s*", text, re.ASCII) else None


def _take_summary(server: ServerFiles, name: str, text: str) -> None:
    if not server.version and (match := re.search(r" Version \| (\S+) ?(.*)", text)):
        server.witness, server.version, server.comment = name, printable(match[1]), printable(match[2].strip())
    if not server.host and (match := re.search(r" Hostname \| (\S+)", text)):
        server.host = printable(match[1])
    if match := re.search(r" Started \| (\d{4}-\d\d-\d\d)", text):
        with suppress(ValueError):
            server.started = date.fromisoformat(match[1])
