"""Samples of queries, exported from the Performance Schema."""

from collections.abc import Iterable, Iterator

from innobench.load.logs.model import Entry
from innobench.load.logs.reading import Reading
from innobench.load.logs.records import LoggedConnection
from innobench.load.logs.rows import SAMPLE_COLUMNS, Row, as_bytes, value
from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.kinds import kind_of
from innobench.sqltext.statements import quotes_close, used_database
from innobench.sqltext.tokens import tokens

_SAMPLES = "The samples of the Performance Schema ({}) are checked, but they are not replayed or timed."
_CUT = (
    "Left out: {} whose sample the server cut off. Raise performance_schema_max_sql_text_length in my.cnf, restart the"
    " server, and export the samples again later."
)
_NO_VALUES = (
    "Left out: {} whose sample has ? in the place of values, as that of a prepared statement does. A larger"
    " performance_schema_max_sql_text_length does not help with these, but a slow log has their values."
)
_LATE = {"write": 1, "definition": 2}


def _text(row: Row) -> bytes:
    return as_bytes(value(row, *SAMPLE_COLUMNS)).strip(b"; \t\r\n")


def sample_entries(rows: Iterable[Row], reading: Reading) -> Iterator[Entry]:
    """Writes come after reads, and DDL comes last, so that an old DROP TABLE does not take what the others need."""
    for row in sorted(rows, key=lambda row: _LATE.get(kind_of(fingerprint(_text(row))), 0)):
        text = _text(row)
        # The history tables also have rows for commands such as Quit.
        if (not text and "sql_text" in row) or used_database(text) is not None:
            continue
        if not reading.admits(connection := LoggedConnection(), text):
            continue
        if not text or text.endswith(b"...") or not quotes_close(text):
            reading.lose(_CUT)
        elif b"?" in text and any(token == b"?" for _, token, _, _ in tokens(text)):
            reading.lose(_NO_VALUES)
        else:
            reading.note(_SAMPLES)
            database = value(row, "schema_name", "current_schema", "db")
            yield Entry(reading.connections.number(connection), database, text, is_sample=True)
