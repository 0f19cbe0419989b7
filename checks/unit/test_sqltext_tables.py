"""Tables are found by their place in a statement."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.sqltext.fingerprint import fingerprint
from innobench.sqltext.tables import names, objects, tables

# Q is a query, T a table, R a list of tables and E an expression. `decoy` is never a table.
STATEMENTS = [
    "Q",
    "INSERT IGNORE INTO T (decoy) Q ON DUPLICATE KEY UPDATE decoy = E , decoy = E",
    "REPLACE T VALUES ( E , E )",
    "UPDATE LOW_PRIORITY R SET decoy = E , decoy = E",
    "DELETE decoy FROM R WHERE E",
    "WITH decoy AS ( Q ) SELECT E FROM decoy , R",
    "CREATE TABLE T (decoy INT REFERENCES T (decoy) ON UPDATE CASCADE, decoy INT) ENGINE = decoy, COMMENT 'from decoy'",
    "DROP TABLE IF EXISTS T , T",
]
RULES = {
    "Q": ["SELECT E", "SELECT E , E FROM R WHERE E ORDER BY decoy , decoy", "( Q ) UNION ( Q )", "TABLE T"],
    "R": [
        "T",
        "T AS decoy USE INDEX FOR JOIN (decoy, decoy) , R",
        "T LEFT JOIN R ON E",
        "T STRAIGHT_JOIN T USING (decoy, decoy)",
        "( R )",
        "( Q ) decoy , R",
    ],
    "E": ["decoy", "'from decoy'", "decoy.from", "EXTRACT(DAY FROM decoy)", "REPLACE( E , @from , 1)", "E IN ( Q )"],
}
TABLES = {"t": ("", "t"), "Shop.Order": ("shop", "order"), "`a``b` . `from`": ("a`b", "from"), "event": ("", "event")}


@st.composite
def statements(draw):
    named = []

    def written(rule, depth):
        if rule == "T":
            named.append(TABLES[table := draw(st.sampled_from(list(TABLES)))])
            return table
        if rule not in RULES:
            return rule
        choices = RULES[rule] if depth < 3 else RULES[rule][:1]
        return " ".join(written(part, depth + 1) for part in draw(st.sampled_from(choices)).split(" "))

    gap = draw(st.sampled_from([" ", " /* JOIN decoy */ ", " -- JOIN decoy\n"]))
    text = gap.join(written(part, 0) for part in draw(st.sampled_from(STATEMENTS)).split(" "))
    return text.encode(), tuple(dict.fromkeys(named))


@given(statements())
def test_a_statement_and_its_fingerprint_name_their_tables_and_nothing_else(statement):
    text, named = statement
    assert tables(text) == tables(fingerprint(text)) == named


@given(st.lists(st.sampled_from([*" ".join(STATEMENTS).split(), ".", "*", ";", "'", "`", "@", "/*!", "ALTER", "é"])))
def test_any_words_give_only_names_that_are_written(parts):
    text = " ".join(parts)
    assert all(name.name and name.name in text for name in names(text.encode()) if "`" not in text)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("WITH a AS (SELECT 1 FROM a), c (x) AS (SELECT 1 FROM b) SELECT 1 FROM c", "a b"),
        ("WITH RECURSIVE c AS (SELECT 1 FROM a, c) DELETE FROM b USING b, c, d", "a b d"),
        ("SELECT STRAIGHT_JOIN x FROM a, JSON_TABLE(x, '$' COLUMNS (y INT PATH '$')) j, b FOR UPDATE OF x, y", "a b"),
        ("SELECT x INTO y FROM DUAL", ""),
        ("ALTER TABLE a DROP event, ADD x INT, RENAME COLUMN x TO y, RENAME TO b", "a b"),
        ("RENAME TABLE a TO b, c TO d", "a b c d"),
        ("CREATE TEMPORARY TABLE IF NOT EXISTS a LIKE b", "a b"),
        ("CREATE UNIQUE INDEX event ON a (x, y)", "a"),
        ("CREATE TRIGGER x BEFORE UPDATE ON a FOR EACH ROW BEGIN TRUNCATE b; DROP VIEW c, d; END", "a b c d"),
        ("LOAD DATA INFILE 'x' REPLACE INTO TABLE a (x, y) SET x = 1, y = 2", "a"),
        ("LOCK TABLES a READ, b AS x WRITE", "a b"),
        ("SHOW FULL COLUMNS FROM a; SHOW TABLES FROM x; SHOW TABLE STATUS; SHOW CREATE TABLE b; DESC c", "a b c"),
        ("EXPLAIN FORMAT=JSON UPDATE a SET x = NEXT VALUE FOR b", "a b"),
        ('/*!40000 ALTER TABLE "a" DISABLE KEYS */', "a"),
    ],
)
def test_each_kind_of_statement(text, named):
    assert [name for _, name in tables(text.encode())] == named.split()


def test_routines_are_objects_but_no_tables():
    assert objects(b"CALL shop.p(f(t.a))") == (("shop", "p"), ("", "f")) and not tables(b"CALL shop.p(f(t.a))")
