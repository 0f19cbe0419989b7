"""One pass over a query log: its classes, its connections, and what it lacks."""

import itertools
from array import array
from pathlib import Path

from innobench.errors import InputError
from innobench.queries.fingerprint import class_id, fingerprint
from innobench.queries.kinds import beyond_data, kind_of
from innobench.queries.log import entries
from innobench.queries.model import LogSummary, QueryClass


def summarise(path: Path) -> LogSummary:
    summary = LogSummary()
    classes, databases = summary.classes, summary.databases
    last = array("q")
    for entry in entries(path, summary.notes):
        query = fingerprint(entry.text)
        if (own := classes.get(query)) is None:
            own = classes[query] = QueryClass(class_id(query), query, kind_of(query), entry.text, beyond_data(query))
        own.calls += 1
        if entry.seconds is not None:
            own.seconds = (own.seconds or 0) + entry.seconds
        databases[entry.database] = databases.get(entry.database, 0) + 1
        if entry.connection == len(last):
            last.append(0)
        last[entry.connection] = len(last)
    if not classes:
        raise InputError(f"{path} holds no statement")
    summary.classes = {
        own.query: own for own in sorted(classes.values(), key=lambda own: (-(own.seconds or 0), -own.calls))
    }
    summary.connections = len(last)
    changes = array("q", [1]) * (len(last) + 1)
    for seen in last:
        changes[seen] -= 1
    summary.most_open = max(itertools.accumulate(changes[:-1]))
    return summary
