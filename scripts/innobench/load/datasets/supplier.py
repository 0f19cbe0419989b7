"""The nine tables of the workload that is derived from TPC-C, filled as clause 4.3 of its specification says."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from innobench.load.datasets.seeded import NULL, Batches, Seeded, SeededTable, batches_of, noise, numbers
from innobench.util.units import MIB

# Raise this when a seed gives other rows than before, so that no old snapshot is taken for the new dataset.
GENERATOR = 1
ITEM_BYTES, WAREHOUSE_BYTES = 10 * MIB, 80 * MIB
ITEMS, DISTRICTS, CUSTOMERS = 100_000, 10, 3000
FIRST_UNDELIVERED = 2101

_SYLLABLES = b"BAR OUGHT ABLE PRI PRES ESE ANTI CALLY ATION EING".split()
_LAST_NAMES = [b"".join(parts) for parts in product(_SYLLABLES, repeat=3)]
_CHARACTERS = ((string.ascii_letters + string.digits).encode() * 5)[:256]
_LOADED_AT = b"2026-01-01 00:00:00"
# The specification lets the constants for last names in the load and in a run be this far apart.
_NAME_DISTANCES = [distance for distance in range(65, 120) if distance not in (96, 112)]

# With no think time, sums and counts grow far faster than the specification's narrowest columns allow for.
_SUM, _RATE = "DECIMAL(16, 2)", "DECIMAL(4, 4)"
_PLACE = "w_id SMALLINT; d_id TINYINT"
_ADDRESS = "street_1 VARCHAR(20); street_2 VARCHAR(20); city VARCHAR(20); state CHAR(2); zip CHAR(9)"
_OFFICE = f"name VARCHAR(10); {_ADDRESS}; tax {_RATE}; ytd {_SUM}"
_DISTRICT_TEXTS = "; ".join(f"dist_{district:02} CHAR(24)" for district in range(1, DISTRICTS + 1))

# By the prefix of their names. The specification gives the history no key, but InnoDB needs one.
_COLUMNS = {
    "w": f"id SMALLINT; {_OFFICE}",
    "d": f"w_id SMALLINT; id TINYINT; {_OFFICE}; next_o_id INT",
    "c": f"""{_PLACE}; id INT; first VARCHAR(16); middle CHAR(2); last VARCHAR(16); {_ADDRESS}; phone CHAR(16);
        since DATETIME; credit CHAR(2); credit_lim {_SUM}; discount {_RATE}; balance {_SUM}; ytd_payment {_SUM};
        payment_cnt INT; delivery_cnt INT; data VARCHAR(500)""",
    "h": f"""id BIGINT AUTO_INCREMENT; c_w_id SMALLINT; c_d_id TINYINT; c_id INT; {_PLACE}; date DATETIME;
        amount DECIMAL(6, 2); data VARCHAR(24)""",
    "o": f"{_PLACE}; id INT; c_id INT; entry_d DATETIME; carrier_id TINYINT NULL; ol_cnt TINYINT; all_local TINYINT",
    "no": f"{_PLACE}; o_id INT",
    "ol": f"""{_PLACE}; o_id INT; number TINYINT; i_id INT; supply_w_id SMALLINT; delivery_d DATETIME NULL;
        quantity TINYINT; amount DECIMAL(6, 2); dist_info CHAR(24)""",
    "i": "id INT; im_id INT; name VARCHAR(24); price DECIMAL(5, 2); data VARCHAR(50)",
    "s": f"""w_id SMALLINT; i_id INT; quantity SMALLINT; {_DISTRICT_TEXTS}; ytd INT; order_cnt INT; remote_cnt INT;
        data VARCHAR(50)""",
}


def _columns(prefix: str) -> dict[str, str]:
    pairs = (column.split(maxsplit=1) for column in _COLUMNS[prefix].split(";"))
    return {f"{prefix}_{name}": kind if kind.endswith(" NULL") else f"{kind} NOT NULL" for name, kind in pairs}


class RandomValues:
    """A stream of values that depends only on its address. It has up to so many numbers and characters."""

    def __init__(self, most_numbers: int, most_characters: int, *address: object) -> None:
        self._numbers = iter(numbers(most_numbers, *address, "numbers"))
        self._characters = noise(most_characters, *address, "text").translate(_CHARACTERS)
        self._used = 0

    def between(self, low: int, high: int) -> int:
        return low + next(self._numbers) % (high - low + 1)

    def characters(self, count: int) -> bytes:
        self._used += count
        return self._characters[self._used - count : self._used]

    def text(self, shortest: int, longest: int) -> bytes:
        return self.characters(self.between(shortest, longest))

    def cents(self, low: int, high: int) -> bytes:
        return b"%d.%02d" % divmod(self.between(low, high), 100)

    def rate(self, most: int) -> bytes:
        return b"0.%04d" % self.between(0, most)

    def address(self) -> bytes:
        state = bytes(self.between(ord("A"), ord("Z")) for _ in range(2))
        return b"\t".join([*(self.text(10, 20) for _ in range(3)), state, b"%04d11111" % self.between(0, 9999)])

    def office(self, takings: int) -> bytes:
        return b"%b\t%b\t%b\t%d.00" % (self.text(6, 10), self.address(), self.rate(2000), takings)

    def brand(self) -> bytes:
        """One in ten has the word ORIGINAL somewhere."""
        text = self.text(26, 50)
        if self.between(1, 10) > 1:
            return text
        at = self.between(0, len(text) - 8)
        return text[:at] + b"ORIGINAL" + text[at + 8 :]


@dataclass
class Supplier(Seeded):
    warehouses: int
    seed: int

    def __post_init__(self) -> None:
        self.key = {"schema": "tpcc", "generator": GENERATOR, "warehouses": self.warehouses, "seed": self.seed}
        self.estimated_bytes = ITEM_BYTES + self.warehouses * WAREHOUSE_BYTES
        self.table_count = len(self.tables())
        self.load_seconds = 1 + 2 * self.warehouses
        # NURand's constant for last names in the load. It leaves room for that of a run.
        self.name_constant = RandomValues(1, 0, self.seed, "names").between(0, 255 - _NAME_DISTANCES[-1])

    @property
    def run_constants(self) -> dict[str, int]:
        """NURand's constants for the script, which are the same for all threads and contenders."""
        values = RandomValues(3, 0, self.seed, "run")
        return {
            "name_constant": self.name_constant + _NAME_DISTANCES[values.between(1, len(_NAME_DISTANCES)) - 1],
            "customer_constant": values.between(0, 1023),
            "item_constant": values.between(0, 8191),
        }

    def tables(self) -> list[SeededTable]:
        by_name = ["INDEX by_name (c_w_id, c_d_id, c_last, c_first)"]
        by_customer = ["INDEX by_customer (o_w_id, o_d_id, o_c_id, o_id)"]
        return [
            SeededTable("order_line", _columns("ol"), "ol_w_id, ol_d_id, ol_o_id, ol_number", self._order_lines),
            SeededTable("stock", _columns("s"), "s_w_id, s_i_id", self._stock),
            SeededTable("customer", _columns("c"), "c_w_id, c_d_id, c_id", self._customers, by_name),
            SeededTable("orders", _columns("o"), "o_w_id, o_d_id, o_id", self._orders, by_customer),
            SeededTable("history", _columns("h"), "h_id", self._history),
            SeededTable("item", _columns("i"), "i_id", self._items),
            SeededTable("new_order", _columns("no"), "no_w_id, no_d_id, no_o_id", self._new_orders),
            SeededTable("district", _columns("d"), "d_w_id, d_id", self._districts),
            SeededTable("warehouse", _columns("w"), "w_id", self._warehouses),
        ]

    def _places(self) -> Iterator[tuple[int, int]]:
        return product(range(1, self.warehouses + 1), range(1, DISTRICTS + 1))

    def _batches(
        self, table: str, rows: int, per_row: tuple[int, int], *place: int
    ) -> Iterator[tuple[range, RandomValues]]:
        """Ids, with values for them. `per_row` is the most numbers and characters that one id takes."""
        for ids in batches_of(rows):
            yield ids, RandomValues(len(ids) * per_row[0], len(ids) * per_row[1], self.seed, table, *place, ids.start)

    def _warehouses(self) -> Batches:
        for ids, values in self._batches("warehouse", self.warehouses, (8, 70)):
            yield [b"%d\t%b" % (id_, values.office(300_000)) for id_ in ids]

    def _districts(self) -> Batches:
        for warehouse in range(1, self.warehouses + 1):
            for ids, values in self._batches("district", DISTRICTS, (8, 70), warehouse):
                yield [b"%d\t%d\t%b\t%d" % (warehouse, id_, values.office(30_000), CUSTOMERS + 1) for id_ in ids]

    def _items(self) -> Batches:
        for ids, values in self._batches("item", ITEMS, (6, 74)):
            yield [
                b"%d\t%d\t%b\t%b\t%b"
                % (id_, values.between(1, 10_000), values.text(14, 24), values.cents(100, 10_000), values.brand())
                for id_ in ids
            ]

    def _stock(self) -> Batches:
        for warehouse in range(1, self.warehouses + 1):
            for ids, values in self._batches("stock", ITEMS, (4, 300), warehouse):
                lines = []
                for item in ids:
                    texts = bytearray(values.characters(25 * DISTRICTS))
                    texts[24::25] = b"\t" * DISTRICTS
                    row = warehouse, item, values.between(10, 100), bytes(texts), values.brand()
                    lines.append(b"%d\t%d\t%d\t%b0\t0\t0\t%b" % row)
                yield lines

    def _customer(self, id_: int, values: RandomValues) -> bytes:
        """The first thousand of a district have each last name once."""
        name = (
            id_ - 1 if id_ <= 1000 else ((values.between(0, 255) | values.between(0, 999)) + self.name_constant) % 1000
        )
        return b"%d\t%b\tOE\t%b\t%b\t%016d\t%b\t%b\t50000.00\t%b\t-10.00\t10.00\t1\t0\t%b" % (
            *(id_, values.text(8, 16), _LAST_NAMES[name], values.address(), values.between(0, 10**16 - 1), _LOADED_AT),
            *(b"BC" if values.between(1, 10) == 1 else b"GC", values.rate(5000), values.text(300, 500)),
        )

    def _customers(self) -> Batches:
        for place in self._places():
            for ids, values in self._batches("customer", CUSTOMERS, (13, 576), *place):
                yield [b"%d\t%d\t%b" % (*place, self._customer(id_, values)) for id_ in ids]

    def _history(self) -> Batches:
        for before, place in enumerate(self._places()):
            for ids, values in self._batches("history", CUSTOMERS, (1, 24), *place):
                yield [
                    b"%d\t%d\t%d\t%d\t%d\t%d\t%b\t10.00\t%b"
                    % (before * CUSTOMERS + customer, *place, customer, *place, _LOADED_AT, values.text(12, 24))
                    for customer in ids
                ]

    def _line_counts(self, place: tuple[int, int]) -> list[int]:
        return [5 + draw % 11 for draw in numbers(CUSTOMERS, self.seed, "line counts", *place)]

    def _orders(self) -> Batches:
        """Each customer has placed one, in a random order."""
        for place in self._places():
            counts, draws = self._line_counts(place), numbers(CUSTOMERS, self.seed, "buyers", *place)
            buyers = sorted(range(1, CUSTOMERS + 1), key=dict(enumerate(draws, 1)).__getitem__)
            for ids, values in self._batches("orders", CUSTOMERS, (1, 0), *place):
                carriers = (b"%d" % values.between(1, 10) if id_ < FIRST_UNDELIVERED else NULL for id_ in ids)
                yield [
                    b"%d\t%d\t%d\t%d\t%b\t%b\t%d\t1"
                    % (*place, id_, buyers[id_ - 1], _LOADED_AT, carrier, counts[id_ - 1])
                    for id_, carrier in zip(ids, carriers, strict=True)
                ]

    def _order_lines(self) -> Batches:
        for place in self._places():
            counts = self._line_counts(place)
            for ids, values in self._batches("order_line", CUSTOMERS, (2 * 15, 24 * 15), *place):
                lines = []
                for order in ids:
                    head, delivered = b"%d\t%d\t%d" % (*place, order), order < FIRST_UNDELIVERED
                    lines += [
                        b"%b\t%d\t%d\t%d\t%b\t5\t%b\t%b"
                        % (
                            *(head, number, values.between(1, ITEMS), place[0]),
                            *((_LOADED_AT, b"0.00") if delivered else (NULL, values.cents(1, 999_999))),
                            values.characters(24),
                        )
                        for number in range(1, counts[order - 1] + 1)
                    ]
                yield lines

    def _new_orders(self) -> Batches:
        for place in self._places():
            yield [b"%d\t%d\t%d" % (*place, order) for order in range(FIRST_UNDELIVERED, CUSTOMERS + 1)]
