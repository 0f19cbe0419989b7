"""The record of one life of a server."""

from innobench.campaign.context import Context
from innobench.model.cell import CellKey, Start
from innobench.server.protocols import Started


def describe_start(context: Context, first: CellKey, stem: str, started: Started) -> Start:
    seen = started.observation
    return Start(
        **first.model_dump(include={"contender", "scenario", "workload", "buffer_pool_bytes", "repeat"}),
        id=context.directory.next_start_id(stem),
        host=context.host_of(first),
        server_version=seen.variables["version"],
        dataset_bytes=started.snapshot.dataset_bytes,
        dataset_fingerprint=started.snapshot.fingerprint,
        dataset_notes=started.snapshot.remarks(context.plan.contenders[first.contender].label),
        tables=seen.tables,
        limits=seen.limits,
        allocators=seen.allocators,
        mismatches=started.mismatches,
    )
