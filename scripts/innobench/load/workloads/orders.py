"""An order-processing workload that balances its own books. Its transactions are in lua/orders.lua."""

from dataclasses import replace

from innobench.load.datasets import shop
from innobench.load.datasets.sbtest import stated_bytes
from innobench.load.workloads.mix import Mix
from innobench.load.workloads.workload import Workload
from innobench.model.workload_spec import DatasetSpec, WorkloadSpec
from innobench.util.errors import InputError

READS = {"browse": 20, "order_history": 12, "sales_report": 2}
WRITES = {"place_order": 22, "pay": 20, "ship": 19, "cancel": 1, "restock": 4}

_MIN_CUSTOMERS = 100

# Rows that break each rule. Only orders after the seeded history are read: no transaction writes to the history, and
# scanning it after each cell would push the working set out of a small buffer pool.
INVARIANTS = {
    "an order's total is the sum of its lines": """
        SELECT o.id AS order_id, o.total, SUM(l.quantity * l.price) AS sum_of_lines
        FROM orders o LEFT JOIN order_lines l ON l.order_id = o.id WHERE o.id > {history}
        GROUP BY o.id, o.total HAVING NOT o.total <=> sum_of_lines""",
    "paid and shipped orders are paid in full, and no others": """
        SELECT o.id AS order_id, o.status, o.total, p.amount AS paid
        FROM orders o LEFT JOIN payments p ON p.order_id = o.id
        WHERE o.id > {history} AND NOT p.amount <=> IF(o.status IN ('paid', 'shipped'), o.total, NULL)""",
    "a customer owes the total of their unpaid orders": """
        SELECT customer_id, SUM(owes) AS owes, SUM(unpaid) AS unpaid FROM (
            SELECT id AS customer_id, owes, 0 AS unpaid FROM customers WHERE owes <> 0
            UNION ALL SELECT customer_id, 0, total FROM orders WHERE id > {history} AND status = 'placed'
        ) books GROUP BY customer_id HAVING SUM(books.owes) <> SUM(books.unpaid)""",
    "a till holds the payments that it took": """
        SELECT t.id AS till_id, t.cash, IFNULL(p.taken, 0) AS taken FROM tills t LEFT JOIN (
            SELECT till_id, SUM(amount) AS taken FROM payments WHERE order_id > {history} GROUP BY till_id
        ) p ON p.till_id = t.id WHERE t.cash <> IFNULL(p.taken, 0)""",
    "stock on hand is the opening stock, plus deliveries, less shipments": """
        SELECT product_id, warehouse_id, SUM(units) AS surplus FROM (
            SELECT product_id, warehouse_id, on_hand - opening AS units FROM stock WHERE on_hand <> opening
            UNION ALL SELECT product_id, warehouse_id, -quantity FROM deliveries
            UNION ALL SELECT l.product_id, o.warehouse_id, l.quantity
                FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.id > {history} AND o.status = 'shipped'
        ) moves GROUP BY product_id, warehouse_id HAVING surplus <> 0""",
    "reserved stock is what open orders need": """
        SELECT product_id, warehouse_id, SUM(units) AS surplus FROM (
            SELECT product_id, warehouse_id, reserved AS units FROM stock WHERE reserved <> 0
            UNION ALL SELECT l.product_id, o.warehouse_id, -l.quantity
                FROM orders o JOIN order_lines l ON l.order_id = o.id
                WHERE o.id > {history} AND o.status IN ('placed', 'paid')
        ) claims GROUP BY product_id, warehouse_id HAVING surplus <> 0""",
    "no more is reserved than is on hand": """
        SELECT product_id, warehouse_id, on_hand, reserved FROM stock WHERE reserved NOT BETWEEN 0 AND on_hand""",
    "every line and payment has its order": """
        SELECT order_id FROM (
            SELECT order_id FROM order_lines WHERE order_id > {history}
            UNION SELECT order_id FROM payments WHERE order_id > {history}
        ) children LEFT JOIN orders o ON o.id = order_id WHERE o.id IS NULL""",
}


def create(spec: WorkloadSpec, dataset_spec: DatasetSpec, distribution: str, seed: int) -> Workload:
    dataset = shop.Shop(max(_MIN_CUSTOMERS, stated_bytes(dataset_spec) // shop.CUSTOMER_BYTES), seed)
    shape = {
        "customers": dataset.customers,
        "products": dataset.products,
        "categories": dataset.categories,
        "warehouses": shop.WAREHOUSES,
        "tills": shop.TILLS_PER_WAREHOUSE,
    }
    invariants = {rule: text.format(history=dataset.orders) for rule, text in INVARIANTS.items()}
    workload = Mix(READS, WRITES).workload(spec, dataset, distribution, shape)
    weights = workload.options
    if weights["place_order"] == "0" and any(weights[name] != "0" for name in ("pay", "ship", "cancel")):
        raise InputError(f"{spec.name} cannot pay, ship or cancel with place_order = 0", "Set those to 0 as well.")
    return replace(workload, invariants=invariants)
