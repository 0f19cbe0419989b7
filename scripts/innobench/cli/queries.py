"""`innobench queries`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from innobench.load.logs.model import LogSummary, QueryClass
from innobench.load.logs.summary import summarise
from innobench.util.progress import say
from innobench.util.text import columns, count, wrap

_MOST_ROWS, _LONGEST_QUERY = 200, 600


def queries(
    logs: Annotated[
        list[Path], typer.Argument(metavar="LOG...", help="Query logs or files of statements, plain or compressed.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print every class as JSON.")] = False,
    literals: Annotated[
        bool, typer.Option("--literals", help="Also show an example of each class. It may hold personal data.")
    ] = False,
) -> None:
    """List the classes of statements in a query log, those with the most time first. It needs no server."""
    summary = summarise(*logs)
    seconds = sum(query.seconds or 0 for query in summary.classes.values())
    if as_json:
        # One class at a time, since all of them as one text may be very large.
        for place, query in enumerate(summary.classes.values()):
            print("," if place else "[", json.dumps(_record(query, seconds, literals=literals)))
        print("]")
    else:
        print(*_table(summary, seconds, literals=literals), sep="\n")
    for note in summary.notes:
        say(wrap(f"note: {note}"))


def _record(query: QueryClass, seconds: float, *, literals: bool) -> dict[str, object]:
    return {
        "id": query.id,
        "query": str(query.query),
        "kind": query.kind,
        "calls": query.calls,
        "seconds": None if query.seconds is None else round(query.seconds, 6),
        "mean_ms": None if query.seconds is None else round(1000 * query.seconds / query.calls, 4),
        "share": round((query.seconds or 0) / seconds, 6) if seconds else None,
        "skipped": query.skipped or None,
        **({"example": query.example.literal} if literals else {}),
    }


def _table(summary: LogSummary, seconds: float, *, literals: bool) -> list[str]:
    classes = list(summary.classes.values())
    rows, remarks = [["Time", "Calls", "Mean ms", "Query"]], [""]
    for query in classes[:_MOST_ROWS]:
        share = f"{(query.seconds or 0) / seconds:.1%}" if seconds else "-"
        mean = "-" if query.seconds is None else f"{1000 * query.seconds / query.calls:,.3f}"
        rows.append([share, f"{query.calls:,}", mean, _short(str(query.query)) or "(only a comment)"])
        skipped = f"Skipped: {query.skipped}. " if query.skipped else ""
        example = f"Example: {_short(query.example.literal)}" if literals else ""
        remarks.append(skipped + example)
    totals = (
        f"{count(sum(query.calls for query in classes), 'statement')} in {len(classes):,}"
        f" {'class' if len(classes) == 1 else 'classes'}, from {count(summary.connections, 'connection')}."
    )
    if beyond := sum(query.calls for query in classes if query.skipped):
        totals += f" A replay skips {beyond:,} of the statements."
    if len(classes) > _MOST_ROWS:
        totals += f" The table has the first {_MOST_ROWS} classes, and --json has all."
    return [*columns(rows, ">>>", elastic=3, under=remarks), "", wrap(totals)]


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUERY else f"{text[:_LONGEST_QUERY]} ..."
