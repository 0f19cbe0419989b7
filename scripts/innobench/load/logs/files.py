"""A user's file as blocks of text, and what it is if it holds no statements."""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from innobench.load.logs.reading import Reading
from innobench.util.errors import InputError
from innobench.util.unpacking import UNREADABLE, unpacked

HOW_TO_RECORD = "Record one with slow_query_log = ON, long_query_time = 0 and log_output = FILE."
HOW_TO_EXPORT = (
    'Export samples with: mysql --batch -e "SELECT SCHEMA_NAME, QUERY_SAMPLE_TEXT FROM'
    ' performance_schema.events_statements_summary_by_digest"'
)
A_DUMP = "a dump, not a query log", "Give it as the dump. The queries are the statements that an application sends."

_BLOCK = 1 << 20
_START = 1 << 16
_UNPACK = "Unpack it first. A log may be plain, or compressed once with gzip, xz or bzip2."
_OTHER_FORMATS = {
    rb"\xfebin": ("a binary log, which holds no reads", HOW_TO_RECORD),
    rb"\xff\xfe|\xfe\xff|(?:[^\0]\0){8}|(?:\0[^\0]){8}": ("in UTF-16", "Convert it with: iconv -f UTF-16 -t UTF-8"),
    rb"PK\x03\x04": ("a zip archive", _UNPACK),
    rb"\x28\xb5\x2f\xfd": ("compressed with zstd", _UNPACK),
    rb"\x04\x22\x4d\x18": ("compressed with lz4", _UNPACK),
    rb"7z\xbc\xaf": ("a 7z archive", _UNPACK),
    rb"\x1f\x8b|\xfd7zXZ|BZh\d": ("compressed twice", _UNPACK),
    rb"(?s).{257}ustar[\0 ]": ("a tar archive", _UNPACK),
    rb"(?:NEXTTOKEN|EVENTS|[bf]/\d+)\t": ("the text output of `aws logs`", "Export it again with --output json."),
}
_OTHER_TEXTS = {
    rb"^# at \d+$": ("the output of mysqlbinlog, which holds no reads", HOW_TO_RECORD),
    rb"^-- (?:(?:MySQL|MariaDB|MySQLShell|Adminer \S+ \w+) dump|phpMyAdmin SQL Dump|Dump created by MySQL pump)"
    rb"|^/\*!\d{5} (?:SET (?:@OLD_|@saved_cs_client|NAMES binary)|ALTER TABLE .* DISABLE KEYS)|^/\*M?!999999": A_DUMP,
    rb"^\d[^\n]* \[(?:Note|Warning|ERROR|System)\] ": ("an error log, not a query log", HOW_TO_RECORD),
    rb"^# (?:Profile|Overall: )": ("a report of pt-query-digest", "Give the log that it was made from."),
    rb"\r# (?:User@Host|Query_time): ": ("a log whose lines end in CR alone", r"Convert it with: tr '\r' '\n'"),
    rb".# Query_time: \d": (
        "a slow log with other text before its lines",
        "Remove that text, or use the server's file.",
    ),
    rb'^ProxySQL LOG |"hostgroup_id":': ("a log of ProxySQL, which innobench cannot read", HOW_TO_RECORD),
    rb'<AUDIT|"audit_record"|^\d[\d :]+,[^,\n]*,[^,\n]*,[^,\n]*,\d+,\d+,[A-Z_]+,': (
        "an audit log, which innobench cannot read",
        HOW_TO_RECORD,
    ),
    rb"(?i)\A.*\bcommand_type\W+argument\b": ("the table mysql.general_log, not its file", HOW_TO_RECORD),
    rb"(?i)^(?:\|.*| *)\b(?:query_sample_text|sql_text)(?: +\||: )": ("a table for the screen", HOW_TO_EXPORT),
    rb"(?i)\A.*\bdigest_text\b(?!.*\bfrom\b)": ("a list of digests, which have no values", HOW_TO_EXPORT),
}


class Text:
    """It is read once, as `blocks` or as `lines`. `start` is its first part, to tell by it what it is."""

    def __init__(self, path: Path, blocks: Iterator[bytes]) -> None:
        self.path, self.start = path, b""
        self._held: list[bytes] = []
        self._rest = blocks
        while len(self.start) < _START and self.look_further():
            pass
        self.is_short = len(self.start) < _START

    def look_further(self) -> bool:
        """Add to `start`, unless it is all of the text."""
        if more := next(self._rest, b""):
            # A rotation that truncates the file may leave zeros where the old entries were.
            self._held.append(more if self.start else more.lstrip(b"\0"))
            self.start += self._held[-1]
        return bool(more)

    def blocks(self) -> Iterator[bytes]:
        whole = itertools.chain(self._held, self._rest)
        if self.start.count(b"\r\n") == self.start.count(b"\n") > 0:
            return (block.replace(b"\r\n", b"\n") for block in whole)
        return whole

    def lines(self) -> Iterator[bytes]:
        held: list[bytes] = []
        for block in self.blocks():
            *ended, rest = block.split(b"\n")
            for line in ended:
                yield b"".join([*held, line, b"\n"])
                held.clear()
            held.append(rest)
        if last := b"".join(held):
            yield last

    def refuse_if_known(self) -> None:
        """For a text that is not a log."""
        for sign, (what, fix) in _OTHER_TEXTS.items():
            if re.search(sign, self.start[:_START], re.MULTILINE):
                raise InputError(f"{self.path} is {what}", fix)

    def refusal(self) -> InputError:
        what = "not a slow log, a general log, a file of statements or an export of samples"
        return InputError(
            f"{self.path} is {what}", HOW_TO_RECORD, "An export needs its header, with the names of its columns."
        )


def opened(path: Path, reading: Reading) -> Text:
    text = Text(path, in_blocks(_pieces(path, reading)))
    for magic, (what, fix) in _OTHER_FORMATS.items():
        if re.match(magic, text.start):
            raise InputError(f"{path} is {what}", fix)
    return text


def in_blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """None ends between a CR and its LF."""
    held = bytearray()
    for piece in pieces:
        held += piece
        if len(held) >= _BLOCK and not held.endswith(b"\r"):
            yield bytes(held)
            held.clear()
    if held:
        yield bytes(held)


def _pieces(path: Path, reading: Reading) -> Iterator[bytes]:
    try:
        with unpacked(path) as file:
            # read() would lose what it had unpacked when it meets the end of a file that is cut off.
            while piece := file.read1(_BLOCK):  # type: ignore[attr-defined]
                yield piece
    except EOFError:
        reading.note("The compressed file is cut off, so the log is read only up to there.")
    except UNREADABLE as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path} cannot be read: {error.strerror}") from None
        raise InputError(f"{path} is damaged: {error}", "Copy or compress the log again.") from None
