"""What a cell's telemetry says on average: the evidence for its bottleneck and its flags."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from innobench.analysis import raw
from innobench.analysis.method import method_of
from innobench.model.cell import Cell
from innobench.results.counter_rows import counter_column
from innobench.results.reader import Campaign
from innobench.results.sysbench import Run

# Each cost's counter in system.csv, that counter's rate in the telemetry, and the factor to the cost's unit.
_SERVER_COSTS = {
    "server_cpu_ms_per_tx": ("server_cpu_s", "server_cpu_cores", 1000),
    "server_instructions_per_tx": ("server_instructions", "server_instructions_per_s", 1),
}
# The file's times are rounded, and a remote server's clock is known only so well.
_SLACK_SECONDS = 0.01
_LEAST_SECONDS = 0.9


@dataclass(frozen=True)
class HostUsage:
    """The mean of each metric on one host."""

    means: dict[str, float]
    cpus: int | None
    whole_percents: bool

    def first(self, *metrics: str) -> float | None:
        return next((self.means[metric] for metric in metrics if metric in self.means), None)

    @property
    def busy(self) -> float | None:
        """The share of all CPUs that had work. Time stolen by a hypervisor was not free either."""
        idle = self.first("cpu_idle_pct")
        return None if idle is None else max(1 - (idle + self.means.get("cpu_iowait_pct", 0)) / 100, 0)

    @property
    def busy_cores(self) -> float | None:
        if "cpu_busy_cores" in self.means or not self.cpus or "cpu_user_pct" not in self.means:
            return self.first("cpu_busy_cores")
        percent = self.means["cpu_user_pct"] + self.means.get("cpu_system_pct", 0)
        # vmstat and dstat round to whole percents, and on a large host that can hide all of a light usage.
        return None if self.whole_percents and percent < 5 else percent / 100 * self.cpus


@dataclass(frozen=True)
class Usage:
    """In a local scenario `client` is the same host as `server`."""

    cell: Cell
    run: Run
    tps: float
    server: HostUsage
    client: HostUsage
    dataset_bytes: int | None
    page_bytes: int

    @property
    def is_brief(self) -> bool:
        """The kernel counts a host's time in ticks of 10 ms, and a part of a second has too few of them."""
        return (self.run.seconds or 1) < _LEAST_SECONDS

    def per_transaction(self, *metrics: str) -> float | None:
        rate = self.server.first(*metrics)
        return None if rate is None else rate / self.tps


def measure(campaign: Campaign, cell: Cell) -> Usage | None:
    """None for a cell that is not a valid measurement."""
    run = raw.run(campaign, cell)
    if not raw.valid(campaign, [cell]) or run.tps is None:
        return None
    telemetry = raw.telemetry(campaign, cell)
    server = _side(campaign, cell.host, telemetry.server)
    if vm := campaign.contenders[cell.contender].vm:
        server = replace(server, cpus=vm.cpus)
    client = _side(campaign, cell.client_host, telemetry.client)
    start = campaign.starts.get(cell.start or "")
    page_size = start.tables.get("page_size", "") if start else ""
    pool = campaign.contenders[cell.contender].pool_at(cell.buffer_pool_bytes)
    return Usage(
        cell.changed(buffer_pool_bytes=pool),
        run,
        run.tps,
        server,
        client if cell.network else server,
        dataset_bytes=(start.dataset_bytes if start else None) or campaign.manifest.dataset_bytes,
        page_bytes=int(page_size) if page_size in ("4096", "8192", "32768", "65536") else 16384,
    )


def server_cost(campaign: Campaign, cell: Cell, name: str) -> float | None:
    """What the server spent on one transaction of a valid cell.

    The first and last samples hold idle time, which would lower a short cell's mean rate. So where both totals are
    known, this divides all that the server spent by all transactions.
    """
    counter, rate, factor = _SERVER_COSTS[name]
    run = raw.run(campaign, cell)
    if run.summary and run.summary.transactions and (spent := _spent(campaign, cell, counter)):
        return factor * spent / run.summary.transactions
    trace = raw.telemetry(campaign, cell).server.get(rate)
    return factor * trace.mean / run.tps if trace and run.tps else None


def _spent(campaign: Campaign, cell: Cell, counter: str) -> float | None:
    """How far a counter rose from the last row before the load to the first row after it."""
    text = campaign.text(cell, "system.csv") or ""
    times, totals = counter_column(text, "time"), counter_column(text, counter)
    if cell.began is None or cell.ended is None or not totals or len(times) != len(totals):
        return None
    if method_of(cell).own_clock:
        is_whole = times[-1] - times[0] >= 0.95 * (raw.run(campaign, cell).seconds or 0)
        return max(totals[-1] - totals[0], 0) if is_whole else None
    offset = (cell.clock_offset_ms or 0) / 1000
    first = bisect_right(times, cell.began + offset + _SLACK_SECONDS) - 1
    last = bisect_left(times, cell.ended + offset - _SLACK_SECONDS)
    return max(totals[last] - totals[first], 0) if first >= 0 and last < len(totals) else None


def _side(campaign: Campaign, host: str, traces: dict[str, raw.Trace]) -> HostUsage:
    known = campaign.manifest.hosts.get(host)
    rounded = "cpu_user_pct" in traces and traces["cpu_user_pct"].source in ("vmstat", "dstat")
    return HostUsage({metric: trace.mean for metric, trace in traces.items()}, known.cpus if known else None, rounded)
