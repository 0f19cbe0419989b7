"""Buffer pool"""

from innobench.settings.kinds import choice, number
from innobench.settings.model import Observation, Target, Value
from innobench.settings.unit import Lines, Setting, Since, Variable, is_on
from innobench.util.units import GIB

INSTANCES = Variable(
    options=("innodb_buffer_pool_instances",),
    summary="The number of parts of the pool. `auto` is 1 for a pool under 8G, and otherwise 8. MariaDB has one.",
    kind=number(1, 64),
    fixed=lambda target: 1 if target.mariadb(10, 5) else None,
    auto=lambda target: 1 if target.pool_bytes < 8 * GIB else 8,
    advice='MySQL splits only pools of 1G and more. Set buffer_pool_instances = "auto".',
)


class PoolDump(Setting):
    def write(self, value: Value, target: Target) -> Lines:
        return dict.fromkeys(self.options, value)

    def read(self, seen: Observation, target: Target) -> Value | None:
        return is_on(seen, "innodb_buffer_pool_load_at_startup")


class NumaInterleave(Variable):
    """Only builds with libnuma have the variable, and only MySQL 8.4 and later turn it on by themselves."""

    def write(self, value: Value, target: Target) -> Lines:
        if value:
            return {"innodb_numa_interleave": True}
        return {"loose_innodb_numa_interleave": False} if target.mysql(8, 4) else {}

    def read(self, seen: Observation, target: Target) -> Value | None:
        return bool(is_on(seen, "innodb_numa_interleave"))


SETTINGS = [
    INSTANCES,
    PoolDump(
        name="buffer_pool_dump",
        options=("innodb_buffer_pool_dump_at_shutdown", "innodb_buffer_pool_load_at_startup"),
        summary="Save the pool's page list at shutdown and load it at start.",
        since=Since(mysql=(5, 6, 3), mariadb=(10,), before=False),
    ),
    Variable(
        options=("innodb_adaptive_hash_index",),
        summary="InnoDB's hash index over hot pages.",
    ),
    Variable(
        options=("innodb_change_buffering",),
        summary="Which changes to secondary indexes may wait until their page is read. MariaDB 11 has only `none`.",
        kind=choice("all", "changes", "inserts", "deletes", "purges", "none", ranked=True, on="all", off="none"),
        fixed=lambda target: "none" if target.mariadb(11) else None,
    ),
    NumaInterleave(
        options=("innodb_numa_interleave",),
        summary="Spread the pool over NUMA nodes. A build without libnuma rejects `on`.",
        advice="This build has no NUMA support. Set numa_interleave = false.",
    ),
]
