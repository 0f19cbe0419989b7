"""The first run of a starting configuration, which shows what its server has and needs."""

from dataclasses import dataclass, replace
from pathlib import Path

from innobench.analysis import raw
from innobench.analysis.slo import searches
from innobench.jobs.run.rounds import run_round
from innobench.jobs.tune import memory, reading
from innobench.jobs.tune.job import Job, Subject
from innobench.jobs.tune.options import pool
from innobench.jobs.tune.options.choice import Choice, choose
from innobench.jobs.tune.options.model import Start
from innobench.model.cell import Cell
from innobench.plan.plan import Plan
from innobench.results.counter_rows import counter_column
from innobench.results.reader import Campaign
from innobench.settings.model import Observation, Target
from innobench.settings.options import POOL_SIZE
from innobench.util.errors import HostError, InputError
from innobench.util.units import format_size

# A server flushes hard from about this share of its redo log.
_FULL = 0.75
# Repairs may make a server this many times faster.
_MOST_SPEED_UP = 3


def over_limit(job: Job, subject: Subject, needed: int) -> InputError:
    return InputError(
        f"{subject.label} needs {format_size(needed)} as it starts, and --memory is {format_size(job.memory_bytes)}",
        f"Raise --memory, or lower the {POOL_SIZE} that it starts with, which is {subject.spec.buffer_pool}.",
        "To measure with a smaller pool and leave that line of your file alone, add --tier SIZE.",
    )


@dataclass(frozen=True)
class FirstRun:
    """`redo_rate` is in bytes a second."""

    campaign: Campaign
    cell: Cell
    figure: float
    memory_bytes: int
    redo_rate: float
    choice: Choice

    def seconds_to_fill(self, redo_bytes: int) -> float:
        return _FULL * redo_bytes / max(self.redo_rate, 1)


def run_first(job: Job, plan: Plan, out: Path) -> None:
    """It is an ordinary campaign, whose advice is for a suite."""
    try:
        run_round(plan, job.catalogue, out, job.location)
    except InputError as error:
        if any("tolerate = " in line for line in error.details):
            error.details.append("With `tune`, that is --tolerate NAME. What --fix gives is called my_cnf here.")
        raise


def _valid_cell(campaign: Campaign, subject: Subject) -> Cell:
    if valid := raw.valid(campaign, campaign.cells):
        return valid[0]
    status, cause = raw.outcome(campaign, campaign.keys[0])
    raise InputError(
        f"{subject.label} gives no result as it starts: {cause or status}",
        f"Its logs are in {campaign.root}. Correct the cause, and choose another --out.",
    )


def read_first_run(job: Job, subject: Subject, plan: Plan, campaign: Campaign, longest_warm_up: float) -> FirstRun:
    cell = _valid_cell(campaign, subject)
    if not (figure := reading.figure_of(job, campaign, cell)):
        raise InputError(
            f"{subject.label} makes too few transactions in a run to search for {searches.target_of(campaign)}",
            "Raise --budget, which makes the runs longer, or choose a lower percentile.",
        )
    if not (used := memory.measured_bytes(campaign, cell)):
        raise HostError(
            f"the memory of {subject.label} cannot be measured", "innobench must be able to read its /proc."
        )
    if used > job.memory_bytes:
        raise over_limit(job, subject, used)
    started, contender = campaign.starts[cell.start or ""], campaign.contenders[cell.contender]
    written = counter_column(campaign.text(cell, "status.csv") or "", "innodb_os_log_written") or [0]
    rate = (written[-1] - written[0]) / (raw.run(campaign, cell).seconds or 1) if cell.writes else 0
    cpus = counter_column(campaign.text(cell, "system.csv") or "", "server_cpus") or [
        (contender.vm or campaign.manifest.hosts[cell.host]).cpus or 1
    ]
    start = Start(
        target=Target(contender, contender.pool_at(cell.buffer_pool_bytes), plan.demand),
        seen=Observation(
            variables=reading.variables_of(campaign, cell), status=campaign.table(started, "status-before.txt")
        ),
        data_bytes=started.dataset_bytes or plan.workloads[cell.workload].dataset.estimated_bytes,
        threads=cell.threads,
        cpus=int(cpus[0]),
        writes=cell.writes,
        room_bytes=max(int(job.memory_bytes * (1 - memory.SPARE)) - used, 0),
        fills_redo=False,
    )
    fills = _FULL * pool.redo_bytes(start) <= _MOST_SPEED_UP * rate * longest_warm_up
    return FirstRun(campaign, cell, figure, used, rate, choose(replace(start, fills_redo=fills), job.wishes))
