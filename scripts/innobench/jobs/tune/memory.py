"""What a configuration needs of the memory limit."""

from collections.abc import Iterator, Mapping

from innobench.jobs.tune.job import Job, Subject
from innobench.jobs.tune.options.choice import Choice
from innobench.jobs.tune.options.model import amount_of
from innobench.jobs.tune.options.pool import POOL_COST
from innobench.jobs.tune.search.model import Changes
from innobench.model.cell import Cell
from innobench.results.counter_rows import counter_column
from innobench.results.reader import Campaign
from innobench.util.units import format_size, parse_size

# Runs differ, and a faster server touches more, so this share of the limit is not planned for.
SPARE = 0.04
_OF_A_CONNECTION = (
    *("sort_buffer_size", "join_buffer_size", "read_buffer_size", "read_rnd_buffer_size", "thread_stack"),
    *("net_buffer_length", "binlog_cache_size"),
)


def measured_bytes(campaign: Campaign, cell: Cell) -> int | None:
    """The server's highest resident memory, with the part of its pool that the run left unused."""
    resident = counter_column(campaign.text(cell, "system.csv") or "", "server_rss_bytes")
    status = campaign.text(cell, "status.csv") or ""
    free, total = (counter_column(status, f"innodb_buffer_pool_pages_{part}") for part in ("free", "total"))
    if not (resident and free and total and total[-1]):
        return None
    pool = campaign.contenders[cell.contender].pool_at(cell.buffer_pool_bytes)
    return int(max(resident) + pool * min(free) / total[-1])


def added_bytes(choice: Choice, changes: Changes) -> float:
    """What these changes are expected to add to the start's memory."""
    log_buffer = amount_of(changes.get("innodb_log_buffer_size", "")) or 0
    # MariaDB has two log buffers.
    added = 2 * max(log_buffer - choice.start.number("innodb_log_buffer_size"), 0)
    return added + POOL_COST * (choice.pool_bytes(changes) - choice.start.target.pool_bytes)


def on_files_pool(job: Job, subject: Subject, used: int) -> Iterator[str]:
    """`used` is what the server took with the pool that was measured."""
    if subject.files_pool:
        measured = parse_size(subject.spec.buffer_pool)
        needed = used + int(POOL_COST * (subject.files_pool - measured))
        yield (
            f"It was measured with a pool of {format_size(measured)}, as --tier asked. The file keeps its pool of "
            f"{format_size(subject.files_pool)}, with which the server would take about {format_size(needed)}"
            f"{', which is over the limit' if needed > job.memory_bytes else ''}."
        )


def for_connections(variables: Mapping[str, str]) -> tuple[int, int]:
    """How many connections there may be, and what they take if each has all its buffers and a temporary table."""
    amounts = {name: amount_of(text) or 0 for name, text in variables.items()}
    connections = int(amounts.get("max_connections", 0))
    each = sum(amounts.get(name, 0) for name in _OF_A_CONNECTION)
    if variables.get("internal_tmp_mem_storage_engine", "").lower() == "temptable":
        tables = min(connections * amounts.get("tmp_table_size", 0), amounts.get("temptable_max_ram", 0))
    else:
        tables = connections * min(amounts.get("tmp_table_size", 0), amounts.get("max_heap_table_size", 0))
    return connections, int(connections * each + tables)
