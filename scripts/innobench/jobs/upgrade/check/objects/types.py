"""Made-up values of each data type, and stored values written as SQL."""

import re

from innobench.jobs.upgrade.check.values import NUMBERS, Value

_KINDS = {
    "integer": r"(tiny|small|medium|big)?int(eger|\d)?|bool(ean)?|serial",
    "decimal": "decimal|dec|numeric|fixed",
    "double": "double|float|real",
    "datetime": "datetime|timestamp",
    "binary": "(var)?binary|(tiny|medium|long)?blob",
    "geometry": "geom\\w+|(multi)?(point|linestring|polygon)",
    "choice": "enum|set|bit",
    **{kind: kind for kind in ("date", "time", "year", "json", "uuid", "inet4", "inet6")},
}
_VALUES = {
    "integer": (b"1", b"2", b"37"),
    "decimal": (b"1", b"2.5", b"0.37"),
    "double": (b"1", b"2.5", b"0.375"),
    "datetime": (b"'2024-01-15 10:30:00'", b"'2024-02-29 23:59:59'", b"'2030-12-31 00:00:00'"),
    "date": (b"'2024-01-15'", b"'2024-02-29'", b"'2030-12-31'"),
    "time": (b"'10:30:00'", b"'23:59:59'", b"'00:00:01'"),
    "year": (b"2024", b"2000", b"2030"),
    "json": (b"""'{"a": 1}'""", b"'[1, 2]'", b"""'{"a": {"b": "c"}}'"""),
    "choice": (b"1",),
    "uuid": (b"'123e4567-e89b-12d3-a456-426614174000'",),
    "inet4": (b"'192.0.2.1'",),
    "inet6": (b"'2001:db8::1'",),
}
_LINE = b"(0 0, 1 0, 1 1, 0 0)"
_SHAPES = {
    "linestring": b"LINESTRING%b" % _LINE,
    "polygon": b"POLYGON(%b)" % _LINE,
    "multipoint": b"MULTIPOINT(1 1)",
    "multilinestring": b"MULTILINESTRING(%b)" % _LINE,
    "multipolygon": b"MULTIPOLYGON((%b))" % _LINE,
    **dict.fromkeys(("geomcollection", "geometrycollection"), b"GEOMETRYCOLLECTION(POINT(1 1))"),
}
_TEXTS = (b"1", b"Abc de", b"z9")
_PLAIN = re.compile(rb"[ -&(-\[\]-~]*")
MADE_UP = len(_TEXTS)


def _first_word(declared: str) -> str:
    return re.split(r"\W", declared.strip().lower())[0]


def kind_of(declared: str) -> str:
    """For a type as it is declared, such as `INT UNSIGNED`."""
    return next((kind for kind, names in _KINDS.items() if re.fullmatch(names, _first_word(declared))), "text")


def made_up(declared: str, number: int = 0) -> bytes:
    """One of `MADE_UP` values. A text is cut to the declared length, and to one character if none is given."""
    if (kind := kind_of(declared)) == "geometry":
        return b"ST_GeomFromText('%b')" % _SHAPES.get(_first_word(declared), b"POINT(1 1)")
    if kind in _VALUES:
        return _VALUES[kind][number % len(_VALUES[kind])]
    length = re.search(r"\(\s*(\d+)", declared)
    return b"'%b'" % _TEXTS[number][: int(length[1]) if length else 99 if "text" in declared.lower() else 1]


def written(value: Value, kind: str) -> bytes:
    """It means the same in every sql_mode. `kind` is that of a result's column."""
    if value is None:
        return b"NULL"
    if kind in NUMBERS:
        return value
    if kind in ("binary", "bit", "geometry"):
        return b"X'%b'" % value.hex().encode()
    return b"'%b'" % value if _PLAIN.fullmatch(value) else b"_utf8mb4 X'%b'" % value.hex().encode()
