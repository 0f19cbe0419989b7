"""What a campaign does with a query log before it replays it: try each class on each contender, and keep what runs."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import pymysql

from innobench.campaign.context import Context
from innobench.campaign.directory import write_files
from innobench.campaign.warm_server import describe_start
from innobench.jobs.upgrade.check import answers, examples, insert_ids, query_check
from innobench.jobs.upgrade.check.examples import Example
from innobench.jobs.upgrade.check.masked import masked_copies
from innobench.jobs.upgrade.check.query_check import CRASHED, Answer, CheckedClass, QueryCheck
from innobench.jobs.upgrade.findings.outcomes import left_out
from innobench.load.logs import replay_file
from innobench.load.logs.units import QueryLog, units
from innobench.load.workloads import replay
from innobench.model.cell import CellKey
from innobench.results.private import ANSWERS
from innobench.results.reader import open_campaign
from innobench.results.writer import to_json, to_table
from innobench.server.protocols import Server
from innobench.util.errors import RunFault, about_engine
from innobench.util.grouping import grouped
from innobench.util.text import count, slug

_ELSEWHERE = "it runs in a database that the dump does not have"


def _fate(server: Server, error: pymysql.MySQLError) -> str:
    try:
        server.check(grace=5)
    except RunFault as fault:
        return fault.cause
    return f"the server closed the connection (error {error.args[0]})"


def _answer_all(context: Context, server: Server, chosen: list[Example], found: dict[int, Answer]) -> None:
    """Go on until all are in `found` or the server is lost. A new server first gets the definitions that it lacks."""
    try:
        unordered = answers.look_around(server.started.endpoint)
    except pymysql.MySQLError as error:
        raise RunFault("the server's tables could not be listed", str(error), _fate(server, error)) from None
    for place, example in enumerate(chosen, 1):
        number = example.statement.number
        if number in found and (example.statement.of.kind != "definition" or found[number].code):
            continue
        context.progress.step(f"trying statement {place:,} of {len(chosen):,}", minor=True)
        try:
            found[number] = answers.answer(server.started.endpoint, example, unordered)
        except pymysql.MySQLError as error:
            found[number] = answers.recorded(example, {"code": CRASHED, "error": _fate(server, error)})
            return


def _classes(log: QueryLog, chosen: list[Example], found: dict[int, Answer]) -> list[CheckedClass]:
    by_class = grouped(chosen, lambda example: example.statement.of.id)
    return [
        CheckedClass.model_validate(
            {
                **{name: getattr(logged, name) for name in ("id", "kind", "calls", "seconds")},
                "query": str(logged.query),
                "example": logged.example.literal[: answers.LONGEST_TEXT],
                "skipped": "" if logged.id in by_class else logged.skipped or _ELSEWHERE,
                "answers": [found[example.statement.number] for example in by_class.get(logged.id, [])],
            }
        )
        for logged in log.summary.classes.values()
    ]


def _check(context: Context, cell: CellKey, log: QueryLog, chosen: list[Example]) -> QueryCheck:
    """It is stored as a start of its own, which has the repeat 0."""
    spec, directory, shard = context.plan.server_spec(cell), context.directory, context.plan.shard
    context.progress.step(f"trying {count(len(chosen), 'statement')} of {cell.workload} on {spec.contender.label}")
    found: dict[int, Answer] = {}
    logs: list[str] = []
    while not logs or len(found) < len(chosen):
        with about_engine(spec.contender.engine.id), closing(context.host.start(spec)) as server:
            _answer_all(context, server, chosen, found)
            logs.append(server.error_log())
    snapshot, seen = server.started.snapshot, server.started.observation
    check = QueryCheck(
        classes=_classes(log, chosen, found),
        refused=snapshot.refused,
        tables=snapshot.table_digests,
        collations=snapshot.collations,
        notes=[*log.notes(cell.threads), *snapshot.notes],
    )
    files = {"my.cnf": spec.config(), "variables.txt": to_table(seen.variables), "error.log": "".join(logs)}
    files[ANSWERS] = to_json(check)
    write_files(staged := directory.stage("start"), files | masked_copies(files, log.paths[0] if log.paths else None))
    stem = f"{slug(cell.workload)}_{cell.contender}_queries{shard[0] if shard else ''}"
    start = describe_start(context, cell.changed(repeat=0), stem, server.started)
    directory.publish_start(staged, start)
    return check


def _insert_ids(context: Context, cell: CellKey, log: QueryLog, without: Collection[str]) -> dict[int, int]:
    if not any(
        insert_ids.is_insert(logged.query.literal) and logged.id not in without
        for logged in log.summary.classes.values()
    ):
        return {}
    context.progress.step(f"finding the AUTO_INCREMENT values of {cell.workload}")
    with closing(context.host.start(context.plan.server_spec(cell))) as server:
        try:
            return insert_ids.draw(
                server.started.endpoint, (statement for statement in log.statements() if statement.of.id not in without)
            )
        except pymysql.MySQLError as error:
            raise RunFault(f"the inserts of {cell.workload} could not be run", _fate(server, error)) from None


def _prepare(context: Context, name: str, log: QueryLog, path: Path) -> replay_file.ReplayFile:
    plan = context.plan
    own_cells = sorted((cell for cell in plan.cells if cell.workload == name), key=lambda cell: cell.buffer_pool_bytes)
    cells = {plan.contenders[cell.contender].label: cell for cell in own_cells}
    stored = query_check.stored_checks(open_campaign(context.directory.root)).get(name, {})
    chosen = cache(lambda: examples.choose(units(log.statements())))
    labels = [contender.label for contender in plan.contenders.values()]
    checks = {
        label: stored.get(cells[label].contender) or _check(context, cells[label], log, chosen()) for label in labels
    }
    assert plan.suite.baseline
    without = left_out(checks, plan.suite.baseline)
    ids = _insert_ids(context, cells[plan.suite.baseline], log, without)
    return replay_file.write(path, units(log.statements(), without), ids)


@contextmanager
def ready_to_replay(context: Context) -> Iterator[Context]:
    """The context in which logs can be replayed. Its plan has no cells for a log of which nothing runs everywhere."""
    plan, workloads, empty = context.plan, dict(context.plan.workloads), set()
    with ExitStack() as stack:
        for name, workload in plan.workloads.items():
            if workload.log and any(cell.workload == name for cell in plan.own_cells):
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="innobench-replay-")))
                file = _prepare(context, name, workload.log, folder / "units")
                workloads[name] = replay.with_file(workload, file)
                if not file.units:
                    context.progress.say(f"warning: no statement of {name} runs on every contender, so it is not timed")
                    empty.add(name)
        only = frozenset(cell.id for cell in plan.own_cells if cell.workload not in empty) if empty else plan.only
        yield replace(context, plan=replace(plan, workloads=workloads, only=only))
