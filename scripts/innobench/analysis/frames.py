"""A campaign as tidy pandas frames. What was not measured is NaN, never zero."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from innobench.analysis import operations, raw
from innobench.analysis.diagnosis.cell import Costs, diagnose
from innobench.analysis.drills.figures import altered
from innobench.analysis.metrics import METRICS, Metric
from innobench.model.cell import Backlog, Cell, CellKey
from innobench.model.contender import MOST_SWEPT_NAMES, Contender
from innobench.results.reader import Campaign
from innobench.stats import steady
from innobench.util.errors import InputError, nearest


def typed(dtype: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), dtype)


CELL_COLUMNS = {
    **typed("object", "scenario workload contender engine family version isolation host"),
    **typed("int64", "buffer_pool_bytes threads repeat"),
    **typed("object", "status"),
    **typed("float64", "tps qps p95_ms errors_per_s"),
    **typed("object", "dataset_fingerprint cell contender_id tier"),
    **typed("float64", "rate seconds avg_ms p50_ms p99_ms max_ms printed_percentile printed_percentile_ms"),
    **typed("object", "steadiness stopped cause client_host source notes"),
    **dict.fromkeys(asdict(Costs()), "float64"),
    **typed("object", "bottleneck flags"),
    **{f"start_{name}": "float64" for name in Backlog.model_fields},
    **typed("bool", "interleaved connected"),
    **typed("int64", "server_pool_bytes"),
    **typed("float64", "new_orders_per_min"),
    **typed("object", "sweep sweep_value"),
    **typed("float64", "hidden_wait_pct"),
    **typed("object", "plan"),
    **typed("float64", "rows_examined rows"),
    **typed("object", "unmet algorithm refusal"),
    **typed("object", "sweep_1 sweep_1_value sweep_2 sweep_2_value sweep_3 sweep_3_value"),
    **typed("object", "kernel"),
    **typed("bool", "emulated"),
}
KEY_COLUMNS = {
    **typed("object", "cell scenario workload contender"),
    **typed("int64", "buffer_pool_bytes threads"),
    **typed("float64", "rate"),
    **typed("int64", "repeat"),
}
SAMPLE_COLUMNS = {
    **KEY_COLUMNS,
    **typed("int64", "second"),
    **typed("float64", "tps qps latency_ms latency_percentile errors_per_s"),
    **typed("bool", "stall"),
}
TELEMETRY_COLUMNS = {**KEY_COLUMNS, **typed("object", "side source metric"), **typed("float64", "second value")}
TRANSACTION_COLUMNS = {
    **KEY_COLUMNS,
    **typed("object", "type"),
    **typed("float64", "count retries tps avg_ms p50_ms p95_ms p99_ms max_ms"),
}

Row = dict[str, object]


def cells(campaign: Campaign, keys: Iterable[CellKey] | None = None) -> pd.DataFrame:
    """One row for each planned cell, or for `keys`. Its costs, bottleneck and flags come from its telemetry."""
    rows = [_cell_row(campaign, key) for key in (campaign.keys if keys is None else keys)]
    return from_rows(rows, cell_columns([campaign]))


def further_metrics() -> list[Metric]:
    """Those that are a column of `cells` only where they were measured."""
    return [metric for metric in METRICS.values() if metric.in_cells and metric.key not in CELL_COLUMNS]


def cell_columns(campaigns: Sequence[Campaign]) -> dict[str, str]:
    def measured(metric: Metric, campaign: Campaign) -> bool:
        return any(metric.by_repeat(campaign, [cell]) for cell in raw.valid(campaign, campaign.cells))

    found = (metric.key for metric in further_metrics() for campaign in campaigns if measured(metric, campaign))
    return CELL_COLUMNS | dict.fromkeys(found, "float64")


def samples(campaign: Campaign, cell: str | None = None) -> pd.DataFrame:
    """One row for each interval line, of failed cells too."""
    return _joined(samples_by_cell(campaign, select(campaign, cell)), SAMPLE_COLUMNS)


def telemetry(campaign: Campaign, cell: str | None = None) -> pd.DataFrame:
    """One row for each sample of each metric of each file."""
    return _joined(telemetry_by_cell(campaign, select(campaign, cell)), TELEMETRY_COLUMNS)


def transactions(campaign: Campaign, cell: str | None = None) -> pd.DataFrame:
    """One row for each type of transaction, in workloads that report by type."""
    rows = [
        {**figures, **key_row(campaign, finished), "type": name}
        for finished in select(campaign, cell)
        for name, figures in raw.run(campaign, finished).types.items()
    ]
    return from_rows(rows, TRANSACTION_COLUMNS)


def select(campaign: Campaign, cell: str | None) -> list[Cell]:
    """The finished cell of that id, nothing if it is only planned, or every finished cell for None."""
    if cell is None:
        return campaign.cells
    known = [key.id for key in campaign.keys]
    if cell not in known:
        advice = nearest(cell, known) if len(known) < 10 else "The ids are in the column `cell` of the export."
        raise InputError(f"{campaign.given} has no cell {cell}", advice)
    return [finished for finished in campaign.cells if finished.id == cell]


def samples_by_cell(campaign: Campaign, chosen: Iterable[Cell]) -> Iterator[pd.DataFrame]:
    for cell in chosen:
        run = raw.run(campaign, cell)
        if run.series:
            stall = np.zeros(len(run.series), dtype=bool)
            stall[steady.stalls(run.series.tps)] = True
            measured = ("tps", "qps", "latency_ms", "errors_per_s")
            columns = {
                **{name: np.asarray(getattr(run.series, name)) for name in measured},
                "second": np.asarray(run.series.second, dtype=np.int64),
                "latency_percentile": run.interval_percentile or np.nan,
                "stall": stall,
            }
            yield pd.DataFrame(key_row(campaign, cell) | columns, columns=list(SAMPLE_COLUMNS))


def telemetry_by_cell(
    campaign: Campaign, chosen: Iterable[Cell], wanted: Callable[[str], bool] = bool
) -> Iterator[pd.DataFrame]:
    """Text is categorical here, since a cell has up to 100,000 rows that repeat a few words."""
    for cell in chosen:
        if traces := list(raw.traces(campaign, cell, wanted)):
            lengths = [len(trace.values) for trace in traces]
            labels = pd.DataFrame(
                key_row(campaign, cell) | {"side": trace.side, "source": trace.source, "metric": trace.metric}
                for trace in traces
            )
            labels = labels.astype({name: "category" for name in labels if TELEMETRY_COLUMNS[str(name)] == "object"})
            rows = labels.iloc[np.arange(len(traces)).repeat(lengths)].reset_index(drop=True)
            rows["second"] = np.concatenate([trace.seconds for trace in traces]).round(3)
            rows["value"] = np.concatenate([trace.values for trace in traces]).round(6)
            yield rows


def from_rows(rows: Sequence[Row], columns: Mapping[str, str]) -> pd.DataFrame:
    series = {}
    for name, dtype in columns.items():
        try:
            series[name] = pd.Series([row.get(name, "" if dtype == "object" else None) for row in rows], dtype=dtype)
        except OverflowError:
            raise InputError(f"a cell's {name} is too large to be real", "Check it with `innobench verify`.") from None
    return pd.DataFrame(series)


def _joined(frames: Iterable[pd.DataFrame], columns: Mapping[str, str]) -> pd.DataFrame:
    parts = [frame.astype(columns) for frame in frames]
    return pd.concat(parts, ignore_index=True) if parts else from_rows([], columns)


def key_row(campaign: Campaign, key: CellKey) -> Row:
    return {
        "cell": key.id,
        "scenario": key.scenario,
        "workload": key.workload,
        "contender": campaign.contenders[key.contender].label,
        "buffer_pool_bytes": key.buffer_pool_bytes,
        "threads": key.threads,
        "rate": np.nan if key.rate is None else float(key.rate),
        "repeat": key.repeat,
    }


def _swept_names(contender: Contender) -> Row:
    """Each name of a sweep and its value, in columns of their own."""
    pairs = iter(contender.sweep.values.items() if contender.sweep else ())
    row: Row = {}
    for number in range(1, MOST_SWEPT_NAMES + 1):
        row[f"sweep_{number}"], row[f"sweep_{number}_value"] = next(pairs, ("", ""))
    return row


def _cell_row(campaign: Campaign, key: CellKey) -> Row:
    contender = campaign.contenders[key.contender]
    row = key_row(campaign, key) | {
        "contender_id": contender.id,
        "engine": contender.engine.id,
        "family": contender.engine.family,
        "version": contender.engine.version,
        "isolation": contender.isolation,
        "kernel": campaign.kernel_of(key),
        "emulated": contender.emulated,
        "tier": key.tier,
        "interleaved": key.interleaved,
        "connected": not contender.can.restart,
        "server_pool_bytes": contender.pool_at(key.buffer_pool_bytes),
        "sweep": contender.sweep.name if contender.sweep else "",
        "sweep_value": contender.sweep.value if contender.sweep else "",
        **_swept_names(contender),
        "status": "missing",
        "steadiness": "unknown",
    }
    if not isinstance(key, Cell):
        return row
    row["status"], row["cause"] = raw.outcome(campaign, key)
    row |= {name: getattr(key, name) for name in ("host", "client_host", "dataset_fingerprint", "stopped", "source")}
    row["notes"] = "; ".join(key.notes)
    row |= {f"start_{name}": value for name, value in key.backlog or ()}
    if row["status"] == "ok":
        row |= {**raw.figures(campaign, key), "steadiness": raw.steadiness(campaign, key)}
        row |= {metric.key: metric.by_repeat(campaign, [key]).get(key.repeat) for metric in further_metrics()}
        row |= {"hidden_wait_pct": 100 * waits.share} if (waits := raw.hidden_waits(campaign, key)) else {}
        for check in operations.checks(raw.Runs(campaign, [key], [key])):
            row |= {"plan": check.plan.text, "rows_examined": check.plan.rows_examined, "rows": check.rows}
            row["unmet"] = "; ".join(check.unmet)
        if change := altered(campaign, key):
            row |= {"algorithm": change.algorithm, "refusal": "" if change.was_made else change.error}
        found = diagnose(campaign, key)
        row |= asdict(found.costs) | {"bottleneck": found.bottleneck, "flags": " ".join(found.flag_kinds)}
    return row
