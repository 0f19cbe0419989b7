"""A workload derived from TPC-C. Its transactions are in lua/tpcc.lua."""

from dataclasses import replace

from innobench.load.datasets.sbtest import stated_bytes
from innobench.load.datasets.supplier import ITEM_BYTES, WAREHOUSE_BYTES, Supplier
from innobench.load.workloads.mix import Mix
from innobench.load.workloads.workload import Workload
from innobench.model.workload_spec import DatasetSpec, WorkloadSpec
from innobench.util.errors import InputError

NAME = "tpcc"
DISCLAIMER = "tpcc is derived from TPC-C. Its figures cannot be compared with published TPC-C results."

MIX = Mix(reads={"order_status": 4, "stock_level": 4}, writes={"new_order": 45, "payment": 43, "delivery": 4})

_CHECK_SECONDS_PER_WAREHOUSE = 0.1

# Clauses 3.3.2.1 to 3.3.2.4 of the specification, each as the rows that break it.
CONDITIONS = {
    "consistency condition 1 (a warehouse's takings are those of its districts)": """
        SELECT w_id, w_ytd, SUM(d_ytd) AS of_districts FROM warehouse LEFT JOIN district ON d_w_id = w_id
        GROUP BY w_id, w_ytd HAVING NOT w_ytd <=> of_districts""",
    "consistency condition 2 (a district's next order number follows its last order and last new order)": """
        SELECT d_w_id, d_id, d_next_o_id, last_order, last_new_order FROM district
        LEFT JOIN (SELECT o_w_id, o_d_id, MAX(o_id) AS last_order FROM orders GROUP BY o_w_id, o_d_id) placed
            ON o_w_id = d_w_id AND o_d_id = d_id
        LEFT JOIN (SELECT no_w_id, no_d_id, MAX(no_o_id) AS last_new_order FROM new_order GROUP BY no_w_id, no_d_id) due
            ON no_w_id = d_w_id AND no_d_id = d_id
        WHERE NOT d_next_o_id - 1 <=> last_order OR d_next_o_id - 1 <> last_new_order""",
    "consistency condition 3 (a district's new orders have no gap)": """
        SELECT no_w_id, no_d_id, MIN(no_o_id) AS oldest, MAX(no_o_id) AS newest, COUNT(*) AS new_orders FROM new_order
        GROUP BY no_w_id, no_d_id HAVING newest - oldest + 1 <> new_orders""",
    "consistency condition 4 (a district has as many order lines as its orders state)": """
        SELECT w_id, d_id, SUM(stated) AS stated_lines, SUM(held) AS order_lines FROM (
            SELECT o_w_id AS w_id, o_d_id AS d_id, SUM(o_ol_cnt) AS stated, 0 AS held FROM orders GROUP BY 1, 2
            UNION ALL SELECT ol_w_id, ol_d_id, 0, COUNT(*) FROM order_line GROUP BY 1, 2
        ) counts GROUP BY w_id, d_id HAVING stated_lines <> order_lines""",
}


def create(spec: WorkloadSpec, dataset_spec: DatasetSpec, distribution: str, seed: int) -> Workload:
    if distribution != "uniform":
        raise InputError(
            f"{NAME} draws its keys as the specification says, so the distribution {distribution} would have no effect",
            f'Leave it out, or write {{ name = "{NAME}", distribution = "uniform" }} among the workloads.',
        )
    warehouses = dataset_spec.warehouses or round((stated_bytes(dataset_spec) - ITEM_BYTES) / WAREHOUSE_BYTES)
    dataset = Supplier(max(1, warehouses), seed)
    shape = {"warehouses": dataset.warehouses, **dataset.run_constants}
    workload = MIX.workload(spec, dataset, distribution, shape)
    check_seconds = dataset.warehouses * _CHECK_SECONDS_PER_WAREHOUSE
    return replace(workload, invariants=CONDITIONS, check_seconds=check_seconds, notes=[DISCLAIMER])
