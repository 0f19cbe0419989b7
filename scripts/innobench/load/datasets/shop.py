"""The schema of the orders workload, and its seeded history."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from innobench.load.datasets.seeded import NULL, Batches, Seeded, SeededTable, batches_of, noise, numbers

# Raise this when a seed gives other rows than before, so that no old snapshot is taken for the new dataset.
GENERATOR = 1
CUSTOMER_BYTES = 4700
ORDERS_PER_CUSTOMER = 8
WAREHOUSES = 8
TILLS_PER_WAREHOUSE = 8
PRODUCTS_PER_CATEGORY = 50

_MAX_LINES = 7
_HISTORY_BEGINS, _HISTORY_SECONDS = 1_672_531_200, 3 * 365 * 86_400
_SYLLABLES = b"ba ce di fo gu ha ke li mo nu pa re si to vu wa an el in or um ist ent ard".split()

_ID, _BIG_ID = "INT NOT NULL", "BIGINT NOT NULL AUTO_INCREMENT"
_COUNT, _CENTS, _WHEN = "INT NOT NULL", "BIGINT NOT NULL", "DATETIME NOT NULL"
_NAME = "VARCHAR(60) NOT NULL"


def _references(**parents: str) -> list[str]:
    return [f"FOREIGN KEY ({column}) REFERENCES {parent} (id)" for column, parent in parents.items()]


@dataclass
class Shop(Seeded):
    """Every order of the history is shipped or cancelled, so the books start from nothing owed and nothing reserved."""

    customers: int
    seed: int

    def __post_init__(self) -> None:
        self.categories = max(2, self.customers // 10 // PRODUCTS_PER_CATEGORY)
        self.products = self.categories * PRODUCTS_PER_CATEGORY
        self.orders = self.customers * ORDERS_PER_CUSTOMER
        self.key = {"schema": "orders", "generator": GENERATOR, "customers": self.customers, "seed": self.seed}
        self.estimated_bytes = self.customers * CUSTOMER_BYTES
        self.table_count = len(self.tables())
        self.load_seconds = 1 + self.customers * 300e-6

    def tables(self) -> list[SeededTable]:
        return [
            SeededTable(
                "order_lines",
                {"order_id": "BIGINT NOT NULL", "line": _COUNT, "product_id": _ID, "quantity": _COUNT, "price": _CENTS},
                "order_id, line",
                self._order_lines,
                ["INDEX by_product (product_id)"],
                _references(order_id="orders", product_id="products"),
            ),
            SeededTable(
                "orders",
                {
                    "id": _BIG_ID,
                    "customer_id": _ID,
                    "warehouse_id": _ID,
                    "status": "ENUM('placed', 'paid', 'shipped', 'cancelled') NOT NULL",
                    "total": _CENTS,
                    "placed_at": _WHEN,
                    "note": "VARCHAR(255)",
                },
                "id",
                self._orders,
                ["INDEX by_customer (customer_id)", "INDEX by_status (warehouse_id, status)"],
                _references(customer_id="customers", warehouse_id="warehouses"),
            ),
            SeededTable(
                "payments",
                {"order_id": "BIGINT NOT NULL", "till_id": _ID, "amount": _CENTS, "paid_at": _WHEN},
                "order_id",
                self._payments,
                ["INDEX by_till (till_id)"],
                _references(order_id="orders", till_id="tills"),
            ),
            SeededTable(
                "customers",
                {"id": _ID, "name": _NAME, "email": _NAME, "address": "VARCHAR(255) NOT NULL", "owes": _CENTS},
                "id",
                self._customers,
                ["UNIQUE INDEX by_email (email)"],
            ),
            SeededTable(
                "products",
                {"id": _ID, "category_id": _ID, "name": _NAME, "price": _CENTS, "description": "TEXT NOT NULL"},
                "id",
                self._products,
                ["INDEX by_price (category_id, price)"],
                _references(category_id="categories"),
            ),
            SeededTable(
                "stock",
                {"product_id": _ID, "warehouse_id": _ID, "opening": _COUNT, "on_hand": _COUNT, "reserved": _COUNT},
                "product_id, warehouse_id",
                self._stock,
                ["INDEX by_warehouse (warehouse_id)"],
                _references(product_id="products", warehouse_id="warehouses"),
            ),
            SeededTable(
                "deliveries",
                {"id": _BIG_ID, "product_id": _ID, "warehouse_id": _ID, "quantity": _COUNT, "arrived_at": _WHEN},
                "id",
                lambda: iter(()),
                ["INDEX by_stock (product_id, warehouse_id)"],
                ["FOREIGN KEY (product_id, warehouse_id) REFERENCES stock (product_id, warehouse_id)"],
            ),
            SeededTable(
                "tills",
                {"id": _ID, "warehouse_id": _ID, "cash": _CENTS},
                "id",
                self._tills,
                ["INDEX by_warehouse (warehouse_id)"],
                _references(warehouse_id="warehouses"),
            ),
            SeededTable("categories", {"id": _ID, "name": _NAME}, "id", partial(self._named, self.categories)),
            SeededTable("warehouses", {"id": _ID, "name": _NAME}, "id", partial(self._named, WAREHOUSES)),
        ]

    @cached_property
    def _prose(self) -> bytes:
        """Made-up words. Text values are cut from it, which is far cheaper than composing each."""
        draws = noise(2**16, self.seed, "prose")
        return b"".join(_SYLLABLES[draw % len(_SYLLABLES)] + (b" " if draw > 170 else b"") for draw in draws)

    def _text(self, draw: int, shortest: int, longest: int) -> bytes:
        start = draw % (len(self._prose) - longest)
        return self._prose[start : start + shortest + (draw >> 24) % (longest - shortest + 1)].strip()

    def _draws(self, count: int, table: str) -> Iterator[Iterator[tuple[int, int]]]:
        """Batches of ids, each with a random number."""
        return (zip(ids, numbers(len(ids), self.seed, table, ids.start), strict=True) for ids in batches_of(count))

    def _price(self, product: int) -> int:
        """A function of the id, so that order lines need no table of prices in memory."""
        return 99 + ((product + self.seed) * 2_654_435_761 >> 7) % 200 * 100

    def _named(self, count: int) -> Batches:
        for batch in self._draws(count, f"names of {count}"):
            yield [b"%d\t%b" % (id_, self._text(draw, 6, 24).title()) for id_, draw in batch]

    def _tills(self) -> Batches:
        tills = range(WAREHOUSES * TILLS_PER_WAREHOUSE)
        yield [b"%d\t%d\t0" % (till + 1, till // TILLS_PER_WAREHOUSE + 1) for till in tills]

    def _customers(self) -> Batches:
        for batch in self._draws(self.customers, "customers"):
            yield [
                b"%d\t%b\tcustomer%d@example.com\t%b\t0"
                % (id_, self._text(draw, 8, 40).title(), id_, self._text(draw >> 20, 30, 220))
                for id_, draw in batch
            ]

    def _products(self) -> Batches:
        """One description in fifty is long enough for InnoDB to store it off the page."""
        for batch in self._draws(self.products, "products"):
            yield [
                b"%d\t%d\t%b\t%d\t%b"
                % (
                    id_,
                    (id_ - 1) % self.categories + 1,
                    self._text(draw, 8, 60).title(),
                    self._price(id_),
                    self._text(draw >> 20, *((9000, 12_000) if id_ % 50 == 0 else (40, 600))),
                )
                for id_, draw in batch
            ]

    def _stock(self) -> Batches:
        for batch in self._draws(self.products, "stock"):
            yield [
                b"%d\t%d\t%d\t%d\t0" % (product, warehouse, units, units)
                for product, draw in batch
                for warehouse in range(1, WAREHOUSES + 1)
                for units in [50 + (draw >> 7 * warehouse) % 450]
            ]

    def _history(self) -> Iterator[list[tuple[int, int, list[tuple[int, int, int]]]]]:
        """Batches of orders: id, random number, and lines of product, quantity and price.

        Three tables each walk through it afresh, which keeps memory constant and lets them load side by side.
        """
        products, price = self.products, self._price
        for ids in batches_of(self.orders):
            draws = iter(numbers(len(ids) * (1 + _MAX_LINES), self.seed, "orders", ids.start))
            batch = []
            for id_ in ids:
                draw, lines = next(draws), []
                for _ in range(1 + draw % _MAX_LINES):
                    pick = next(draws)
                    product = 1 + (products * (pick & 0xFFFFFF) ** 3 >> 72)  # as popular as in orders.lua
                    lines.append((product, 1 + (pick >> 24) % 5, price(product)))
                batch.append((id_, draw, lines))
            yield batch

    def _placed_at(self, order: int) -> bytes:
        return (
            b"%d-%02d-%02d %02d:%02d:%02d" % time.gmtime(_HISTORY_BEGINS + _HISTORY_SECONDS * order // self.orders)[:6]
        )

    def _order_lines(self) -> Batches:
        for batch in self._history():
            yield [
                b"%d\t%d\t%d\t%d\t%d" % (id_, n, *line) for id_, _, lines in batch for n, line in enumerate(lines, 1)
            ]

    def _orders(self) -> Batches:
        for batch in self._history():
            yield [
                b"%d\t%d\t%d\t%b\t%d\t%b\t%b"
                % (
                    id_,
                    1 + (draw >> 24) % self.customers,
                    1 + (_till(draw) - 1) // TILLS_PER_WAREHOUSE,
                    b"cancelled" if _cancelled(draw) else b"shipped",
                    _total(lines),
                    self._placed_at(id_),
                    NULL if draw % 5 else self._text(draw >> 8, 10, 250),
                )
                for id_, draw, lines in batch
            ]

    def _payments(self) -> Batches:
        for batch in self._history():
            yield [
                b"%d\t%d\t%d\t%b" % (id_, _till(draw), _total(lines), self._placed_at(id_))
                for id_, draw, lines in batch
                if not _cancelled(draw)
            ]


def _till(draw: int) -> int:
    return 1 + (draw >> 8) % (WAREHOUSES * TILLS_PER_WAREHOUSE)


def _cancelled(draw: int) -> bool:
    return draw % 23 == 0


def _total(lines: list[tuple[int, int, int]]) -> int:
    return sum(quantity * price for _, quantity, price in lines)
