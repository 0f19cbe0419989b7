"""What the name of a file, and of the folders above it, states."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from innobench.model.engine import Engine
from innobench.model.families import ANY_FAMILY, FAMILIES, family_in
from innobench.results.telemetry_tools import PARSERS
from innobench.util.units import parse_size

Side = Literal["server", "client"]

_FAMILY = rf"({ANY_FAMILY})(?:[-_ ]?server)?"
# A date may follow a whole version, but no fourth number.
_VERSION = r"\d{1,2}\.\d{1,2}(?:\.\d{1,3}(?=\.\d{6})|(?:\.\d{1,3})?(?!\.?\d))"
_ENGINE_IN_NAME = re.compile(rf"(?<![a-z]){_FAMILY}[-_ :@]?v?({_VERSION})", re.ASCII)
_FAMILY_OR_VERSION = re.compile(rf"^{_VERSION}(?:-\d+\b)?|(?<![a-z]){_FAMILY}(?![a-z])")
_WHOLE_VERSION = re.compile(rf"{_VERSION}(?:[-+][\w.+~-]{{1,60}})?", re.ASCII)
_TIER = re.compile(r"(?<![a-z])(?:tier|pool|bp)(?:[-_]size)?[-_=]?(\d{1,6}(?:\.\d{1,3})?[mgt])(?:i?b)?(?![a-z])")
_THREADS = re.compile(
    r"(?<![a-z0-9.])(\d{1,6})(?:th|thr|thds|threads?)(?![a-z])"
    r"|(?<![a-z])(?:threads?|thds|thrs?)[-_=]?(\d{1,6})(?!\d)"
)
SCRIPT = re.compile(
    r"oltp_(?:read_write|read_only|write_only|point_select|update_index|update_non_index|insert|delete)"
    r"|select_random_(?:points|ranges)|bulk_insert|tpc_?c"
)
# The scripts whose transaction is one statement, as people shorten them.
_SHORT_WORKLOAD = re.compile(r"(?<![a-z])(?:point_?select|update_(?:non_?)?index|insert|delete)(?=s?(?![a-z]))")
_TREE = re.compile(r"benchmark(_remote)?_logs(_read_only)?")
_PERCONA_LOG = re.compile(r"tier\d+[mg]_r[wo]_\d+th", re.ASCII)
_PERCONA_NAME = re.compile(r"Tier\d+[MG]_R[WO]_\d+th\.sysbench\.txt")
_REPEAT = re.compile(r"(?<![a-z])(?:run|rep|repeat|r|iter|iteration|pass|try|trial|round|attempt|take)[-_]?\d+")
_DOCUMENTS = (".sh", ".lua", ".py", ".js", ".html", ".ipynb", ".json", ".csv", ".png", ".svg", ".pdf")
_COPY = re.compile(r"(?<![a-z])(?:bak|backup|old|orig|copy|stale|prev)(?![a-z])|~$|\(\d+\)")
_SIDES: dict[str, Side] = {
    "client": "client",
    "local": "client",
    "loadgen": "client",
    "server": "server",
    "remote": "server",
    "db": "server",
}
_SERVER_FILES = {
    "pt-mysql-summary.txt": re.compile(r"pt.mysql.summary"),
    "variables.txt": re.compile(r"(?<![a-z])(?:show.)?(?:global.)?(?:vars|variables)(?![a-z])"),
    "status.txt": re.compile(r"(?<![a-z])(?:show.)?(?:global.)?status(?:.(?:before|after))?(?![a-z])"),
    "my.cnf": re.compile(r"(?:(?<![a-z])my)?\.cnf(?![a-z])"),
    "error.log": re.compile(r"(?<![a-z])(?:err(?:or)?.?log|err$)"),
}
_FILLER = {"txt", "log", "out", "tsv", "gz", "xz", "bz2", "sysbench", "logs", "metrics", "telemetry", *PARSERS, *_SIDES}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def run_key(name: PurePosixPath) -> tuple[str, ...]:
    """What a log and its telemetry have in common, also where each side or tool has a folder of its own."""
    return *home_of(name), "/", *(word for word in _words(name.name) if word not in _FILLER)


def home_of(name: PurePosixPath) -> tuple[str, ...]:
    return tuple(part for part in name.parts[:-1] if part.lower() not in _FILLER)


def pieces_of(name: PurePosixPath) -> frozenset[str]:
    """The words and the numbers of a file's name, each by itself."""
    return frozenset(re.findall(r"[a-z]+|\d+", name.name.lower())) - _FILLER


def pattern_of(name: PurePosixPath) -> str:
    """What the names of one script's logs have in common."""
    return re.sub(r"[\W\d_]+", " ", _REPEAT.sub("", name.name.lower())).strip()


def names_another_run(name: PurePosixPath, log: PurePosixPath) -> bool:
    """Whether a file's name has other threads, another tier or engine, or the log's own words with other numbers."""
    for fact in (threads_in, tier_in, engine_in, workload_in):
        if (stated := fact([name.name])) and fact(log.parts) not in (None, stated):
            return True
    numbers = [{piece for piece in pieces_of(path) if piece.isdigit()} for path in (name, log)]
    return all(numbers) and numbers[0] != numbers[1] and pieces_of(name) - numbers[0] == pieces_of(log) - numbers[1]


def tool_of(name: PurePosixPath) -> str | None:
    words = [*re.findall("[a-z]+", name.name.lower()), name.parent.name.lower()]
    return next((word for word in words if word in PARSERS), None)


def side_of(telemetry: PurePosixPath, log: PurePosixPath) -> Side | None:
    """A word that the log's own name also has, as in `remote_16.log`, tells nothing about the side."""
    words = [*_words(telemetry.name), *(part.lower() for part in telemetry.parts[:-1] if part not in log.parts)]
    return next((_SIDES[word] for word in words if word in _SIDES and word not in _words(log.name)), None)


def server_file_of(name: PurePosixPath) -> tuple[str, frozenset[str]] | None:
    """The kind of a file about a server, and the words that a log's name must have for it to apply."""
    for kind, pattern in _SERVER_FILES.items():
        if pattern.search(name.name.lower()):
            return kind, frozenset(_words(pattern.sub(" ", name.name.lower()))) - _FILLER
    return None


def words_of(name: PurePosixPath) -> frozenset[str]:
    return frozenset(_words(str(name)))


def telling_words(name: PurePosixPath) -> frozenset[str]:
    return frozenset(_words(name.name)) - _FILLER


def is_percona_log(name: PurePosixPath) -> bool:
    return bool(_PERCONA_LOG.search(name.name.lower()))


def is_percona_name(name: PurePosixPath) -> bool:
    """Whether the name is exactly what Percona's script writes."""
    return bool(_PERCONA_NAME.fullmatch(name.name))


def percona_home(name: PurePosixPath) -> tuple[str, ...] | None:
    """The tree, or else the folder, within which Percona's layout has one log for a point. Numbered runs have none."""
    trees = [place for place, part in enumerate(name.parts[:-1]) if _TREE.search(part.lower())]
    depth = trees[-1] + 1 if trees else len(name.parts) - 1
    numbered = any(_REPEAT.search(part.lower()) for part in name.parts[depth:])
    return name.parts[:depth] if is_percona_log(name) and not numbered else None


def is_document(name: PurePosixPath) -> bool:
    """Scripts and write-ups can quote a log without being one."""
    return name.suffix.lower() in _DOCUMENTS or is_write_up(name)


def is_write_up(name: PurePosixPath) -> bool:
    return name.suffix.lower() == ".md" or "readme" in _words(name.name)


def is_named_as_log(name: PurePosixPath) -> bool:
    """Whether the name says that this is the log of a run, whatever the file holds."""
    return name.suffix != ".err" and ("sysbench" in _words(name.name) or threads_in([name.name]) is not None)


def is_warmup(name: PurePosixPath) -> bool:
    return bool(re.search(r"(?<![a-z])(?<!no[-_])(?<!after[-_])warm[-_]?up", name.name.lower()))


def is_copy(name: PurePosixPath) -> bool:
    """Whether the name marks a backup. A folder does so only in Percona's layout: elsewhere `old` may be a rival."""
    return any(_COPY.search(part.lower()) for part in (name.parts if is_percona_log(name) else [name.name]))


def make_engine(family: str, version: str) -> Engine:
    """The version keeps its spelling, less `-log`. The id keeps only its numbers, with Percona's release."""
    version = re.sub(r"-log$", "", version)
    numbers = re.match(r"[\d.]+(?:-\d+(?![\w.]))?" if FAMILIES[family].release_number else r"[\d.]+", version)
    short = numbers[0] if numbers else version
    return Engine(id=f"{family}-{short}", family=family, version=version, origin="import")


def parse_engine(text: str) -> Engine:
    match = re.fullmatch(rf"{_FAMILY}[-_ :/@]?({_WHOLE_VERSION.pattern})", text.strip(), re.IGNORECASE | re.ASCII)
    if not match:
        raise ValueError(f"{text!r} is not a family and a version; write it like mysql-8.4.8 or mariadb-10.11.16")
    return make_engine(match[1].lower(), match[2])


def engine_of_server(version: str, comment: str, otherwise: str | None = None) -> Engine | None:
    """The engine that a server says it is. A version that names no maker could be MySQL's or Percona's."""
    family = family_in(f"{version} {comment}") or otherwise
    return make_engine(family, version) if family and _WHOLE_VERSION.fullmatch(version) else None


def engine_in(parts: Sequence[str]) -> Engine | None:
    """From folders `FAMILY/VERSION`, or the innermost name like `mysql-8.4.8` unless another family is named too."""
    families: set[str] = set()
    for place in reversed(range(len(parts))):
        families |= set(re.findall(rf"(?<![a-z]){_FAMILY}", parts[place].lower()))
        if named := {match.groups() for match in _ENGINE_IN_NAME.finditer(parts[place].lower())}:
            return make_engine(*named.pop()) if len(named) == len(families) == 1 else None
        above = re.findall(rf"(?<![a-z]){_FAMILY}", parts[place - 1].lower()) if place else []
        if len(above) == 1 and place < len(parts) - 1 and _WHOLE_VERSION.fullmatch(parts[place]):
            plain = re.fullmatch(_FAMILY, parts[place - 1].lower())
            if plain or not _ENGINE_IN_NAME.search(parts[place - 1].lower()):
                return make_engine(above[0], parts[place])
    return None


def _innermost(pattern: re.Pattern[str], parts: Sequence[str]) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(part.lower()) for part in reversed(parts))), None)


def tier_in(parts: Sequence[str]) -> int | None:
    return parse_size(match[1]) or None if (match := _innermost(_TIER, parts)) else None


def threads_in(parts: Sequence[str]) -> int | None:
    return int(match[1] or match[2]) or None if (match := _innermost(_THREADS, parts)) else None


def workload_in(parts: Sequence[str]) -> str | None:
    match = _innermost(SCRIPT, [part.replace("-", "_") for part in parts])
    return match[0].replace("tpc_c", "tpcc") if match else None


def short_workload_in(parts: Sequence[str]) -> str | None:
    match = _innermost(_SHORT_WORKLOAD, [part.replace("-", "_") for part in parts])
    return re.sub("(point|non)_?", r"\1_", f"oltp_{match[0]}") if match else None


def tree_in(parts: Sequence[str]) -> tuple[bool, bool] | None:
    """Whether one of Percona's four trees holds runs that write, and runs over the network."""
    return (not match[2], bool(match[1])) if (match := _innermost(_TREE, parts)) else None


def without_known_words(part: str, *, backup: bool) -> str:
    """A file or folder name in lower case, with blanks for what it says of the engine, the point and the repeat."""
    for pattern in (_TREE, _ENGINE_IN_NAME, _FAMILY_OR_VERSION):
        part = blanked(pattern, part)
    part = part.replace("-", "_")
    for pattern in (_PERCONA_LOG, _TIER, _THREADS, _REPEAT, *([_COPY] if backup else [])):
        part = blanked(pattern, part)
    return part


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """The rest of the text keeps its places."""
    return pattern.sub(lambda found: " " * len(found[0]), text)


def repeat_marks(part: str) -> list[str]:
    """Spelled alike, so that `rep_01` is `run1`."""
    return ["run" + re.sub(r"^\D+0*", "", mark) for mark in _REPEAT.findall(part)]


def only_names_a_run(folder: str) -> bool:
    """Such as `thr8` or `run2`, under which the server is the same."""
    return not re.search(r"[^\W_]", _REPEAT.sub("", _THREADS.sub("", folder.lower())))
