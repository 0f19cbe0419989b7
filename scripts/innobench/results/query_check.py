"""What one contender answered to the examples of a query log. It is the file queries.json of a start."""

from innobench.engine import Record
from innobench.queries.comparable import Promise
from innobench.queries.model import StatementKind
from innobench.results.reader import Campaign
from innobench.workloads.datasets.refused import Refused

FILE = "queries.json"
# These stand where the server gave no error number.
TOO_SLOW, CRASHED = -1, -2


class PlanStep(Record):
    """One row of EXPLAIN."""

    table: str = ""
    access: str = ""
    key: str = ""
    rows: str = ""
    extra: str = ""


class Answer(Record):
    """One example on one server. `number` is its place in the log, and `rows` those returned or changed.

    ordered, unordered  digests of the result
    tie_broken          digests of the result when ties are sorted up, and down
    repeatable          whether a second run gave the same rows
    before              a digest of how the statements that lead up to it ended
    lasting             whether it changed something that a rollback did not undo
    """

    number: int
    text: str
    promise: Promise = "rows"
    code: int = 0
    error: str = ""
    rows: int = 0
    ordered: str = ""
    unordered: str = ""
    tie_broken: list[str] = []
    repeatable: bool = True
    first_rows: list[str] = []
    before: str = ""
    lasting: bool = False
    warnings: dict[int, str] = {}
    plan: list[PlanStep] | None = None
    rows_examined: int | None = None


class CheckedClass(Record):
    """`calls` and `seconds` are the log's. `skipped` says why it was not run, if it was not."""

    id: str
    query: str
    kind: StatementKind
    example: str
    calls: int
    seconds: float | None = None
    skipped: str = ""
    answers: list[Answer] = []


class QueryCheck(Record):
    """`refused` is what the server would not load, and `tables` has a digest of each table's rows."""

    classes: list[CheckedClass]
    refused: list[Refused] = []
    tables: dict[str, str] = {}
    collations: dict[str, str] = {}
    notes: list[str] = []


def stored_checks(campaign: Campaign) -> dict[str, dict[str, QueryCheck]]:
    """By workload and contender. Merged shards have one each, of which the first counts."""
    found: dict[str, dict[str, QueryCheck]] = {}
    for start in campaign.starts.values():
        if text := campaign.text(start, FILE):
            try:
                check = QueryCheck.model_validate_json(text)
            except ValueError:
                if (problem := f"starts/{start.id}/{FILE} cannot be read") not in campaign.problems:
                    campaign.problems.append(problem)
                continue
            found.setdefault(start.workload, {}).setdefault(start.contender, check)
    return found
