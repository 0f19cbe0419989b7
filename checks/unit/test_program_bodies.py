"""Stored programs are taken apart into the statements and expressions of every branch."""

import random

import pytest

from innobench.jobs.upgrade.check.objects.body import Body
from innobench.jobs.upgrade.check.schema import Program

HEADERS = {
    "procedure": "PROCEDURE `p`(IN a DECIMAL(5, 2), OUT `b` ENUM(')', ','))\n    NO SQL\n    COMMENT 'begin'\n",
    "function": "FUNCTION `f`(a INT) RETURNS varchar(5) CHARSET utf8mb4\n    DETERMINISTIC\n",
    "trigger": "TRIGGER t BEFORE INSERT ON `each` FOR EACH ROW FOLLOWS other ",
    "event": "EVENT `e` ON SCHEDULE EVERY 1 DAY ON COMPLETION NOT PRESERVE ENABLE COMMENT 'do' DO ",
}
EXPRESSIONS = (
    *("a", "'; end if; then'", "IF(a, 1, 2)", "CASE WHEN a THEN 1 ELSE CASE a WHEN 2 THEN 3 END END", "t.end + 1"),
    *(
        "(SELECT MAX(end) FROM t)",
        "a /* ; then */ + 1",
        "REPEAT('a', 2)",
        "CASE WHEN a > end THEN 1 END",
        "a IN (1, 2)",
    ),
)
STATEMENTS = ("SELECT %s INTO a", "UPDATE t SET x = %s", "DO %s", "CALL q(%s)", "INSERT INTO t VALUES (1, %s)")
FORMS = (
    "IF {e} THEN {s}; ELSEIF {e} THEN {s}; ELSE {s}; {s}; END IF",
    "CASE {e} WHEN {e} THEN {s}; ELSE {s}; END CASE",
    "CASE WHEN {e} THEN {s}; WHEN {e} THEN {s}; END CASE",
    "w: WHILE {e} DO {s}; ITERATE w; END WHILE w",
    "REPEAT {s}; UNTIL {e} END REPEAT",
    "`l`:LOOP {s}; LEAVE l; END LOOP",
    "BEGIN DECLARE x, y INT DEFAULT {e}; DECLARE c CURSOR FOR SELECT {e}; OPEN c; {s}; END",
    "BEGIN DECLARE EXIT HANDLER FOR SQLSTATE VALUE '23000', NOT FOUND, 1062 {s}; {s}; END",
    "BEGIN DECLARE x INT; SET x = {e}, @u := {e}, NEW.c = {e}; SIGNAL SQLSTATE '45000'; RETURN {e}; END",
)


def body_of(text, kind="procedure", sql_mode=""):
    return Body(Program(kind, "shop", "p", f"CREATE DEFINER=`a`@`%` {HEADERS[kind]}{text}".encode(), sql_mode))


def pieces_of(body):
    return [piece.text.decode().strip() for piece in body.pieces]


def generated(chance, depth, expected):
    if not depth:
        expected.append(chance.choice(STATEMENTS) % chance.choice(EXPRESSIONS))
        return expected[-1]
    text, *parts = chance.choice(FORMS).split("{")
    for part in parts:
        if part[0] == "s":
            text += generated(chance, chance.randrange(depth), expected)
        else:
            text += (expression := chance.choice(EXPRESSIONS))
            expected.append(f"SELECT {expression}")
        text += part[2:].replace("; ", chance.choice(["; ", ";", "; -- if ;\n", ";\r\n\t"]))
    return text


@pytest.mark.parametrize("kind", HEADERS)
def test_every_statement_and_expression_of_a_generated_program_is_a_piece(kind):
    for seed in range(150):
        expected = []
        text = generated(random.Random(seed), 3, expected)
        assert pieces_of(body_of(text, kind)) == expected, text


def test_a_program_that_is_cut_anywhere_is_still_read():
    for seed in range(10):
        text = generated(random.Random(seed), 2, [])
        for end in range(len(text)):
            assert all(
                piece.removeprefix("SELECT ").removeprefix("SET ") in text for piece in pieces_of(body_of(text[:end]))
            )


def test_parameters_have_their_modes_and_types():
    assert body_of("DO 1").parameters == [("in", "a", b"DECIMAL(5, 2)"), ("out", "b", b"ENUM(')', ',')")]


def test_a_variable_is_known_only_in_its_block():
    inner, outer = body_of("BEGIN BEGIN DECLARE x INT; DO x; END; DO x; END").pieces
    assert (set(inner.variables), set(outer.variables)) == ({"a", "b", "x"}, {"a", "b"})


def test_a_backslash_ends_no_string_where_the_mode_says_so():
    body = body_of(r"BEGIN DO '\'; DO 2; END", sql_mode="NO_BACKSLASH_ESCAPES")
    assert pieces_of(body) == [r"DO '\'", "DO 2"]


def test_the_text_of_a_prepare_is_followed_through_variables_and_branches():
    body = body_of("BEGIN SET @s = 'x'; IF a THEN SET @s = CONCAT(@s, a); END IF; PREPARE s FROM @s; END")
    built = [(b"".join(built.expression.split()), built.exact) for built in body.built]
    assert built == [(b"'x'", True), (b"CONCAT('x',1)", False)]


@pytest.mark.parametrize("statement", ["SELECT q INTO a, @s FROM t", "SELECT @s := q FROM t", "SET @s = a"])
def test_a_text_from_elsewhere_is_not_taken_for_known(statement):
    body = body_of(f"BEGIN SET @s = 'x'; {statement}; PREPARE s FROM @s; END")
    assert [built.exact for built in body.built] == [True, False]


def test_another_language_is_not_taken_for_sql():
    assert not body_of("LANGUAGE JAVASCRIPT AS $$ let a $$").is_understood
    assert not body_of("AS BEGIN NULL; END", sql_mode="ORACLE,SIMULTANEOUS_ASSIGNMENT").is_understood
