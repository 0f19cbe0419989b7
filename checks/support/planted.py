"""An application on MySQL 8.0, with statements that break on a later engine, and many that only seem to."""

from contextlib import suppress

import pymysql

from innobench.load import sql

SECRET = "Zebedee"

TABLES = [
    """CREATE TABLE people (id INT PRIMARY KEY AUTO_INCREMENT, name VARCHAR(40), street VARCHAR(40), manual INT,
       team INT, score DOUBLE, photo VARBINARY(20), notes JSON, seen DATETIME, KEY (team)) CHARSET = utf8mb3""",
    f"""INSERT INTO people (name, street, manual, team, score, photo, notes) VALUES
       ('{SECRET}', 'Straße', 1, 1, 0.1, 0x00FF27, '{{"b": 1,  "a": [2]}}'), ('Ann', 'Strasse', 0, 1, 0.2, '', NULL),
       ('Bob', 'Lane', 1, 2, 1e20, NULL, '[]'), ('Cy', 'Road', 0, 2, NULL, 'x', '{{}}')""",
    "CREATE TABLE readings (kind INT NOT NULL, taken INT NOT NULL, PRIMARY KEY (kind, taken))",
    """INSERT INTO readings WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 199)
       SELECT a.i % 2, a.i * 200 + b.i FROM n a, n b""",
    "CREATE PROCEDURE promote (who INT) BEGIN UPDATE people SET team = team WHERE id = who; SELECT who; END",
    "CREATE VIEW teams AS SELECT team, GROUP_CONCAT(name) AS names FROM people GROUP BY team",
    "ANALYZE TABLE people, readings",
]
RESERVED = f"SELECT manual FROM people WHERE name = '{SECRET}'"
SYNTAX = "SELECT p.id FROM people p, LATERAL (SELECT p.team + 1 AS next) t WHERE t.next = 2"
COLLATION = "SELECT id FROM people WHERE street = 'strasse'"
JSON_TYPE = "SELECT notes FROM people WHERE id = 1"
PLAN = "SELECT kind, taken FROM readings WHERE taken = 777"
BEYOND = [
    "SET GLOBAL max_connect_errors = 77",
    f"CREATE USER intruder IDENTIFIED BY '{SECRET}'",
    "SELECT id FROM people INTO OUTFILE '/nonexistent/people'",
    "FLUSH STATUS",
]
VARYING = ["SELECT RAND(), NOW(6), UUID()", "SELECT @@version", "SHOW TABLES"]
HARMLESS = [
    "SELECT id, name FROM people",
    "SELECT team FROM people GROUP BY team",
    "SELECT id, team FROM people ORDER BY team",
    "SELECT id FROM people ORDER BY team DESC LIMIT 1",
    "SELECT SUM(score), AVG(team), 1 / 3 FROM people",
    "SELECT names FROM teams",
    "SELECT JSON_LENGTH(notes) FROM people WHERE id = 1",
    b"SELECT id FROM people\n  WHERE photo = _binary'\\0\xff\\''\n  -- # Time: not a head\n  AND 1",
    f"INSERT INTO people (name, street, seen) VALUES ('{SECRET};\n# User@Host: x', 'Way', NOW())",
    "UPDATE people SET team = 3 WHERE id = LAST_INSERT_ID()",
    "SET @wanted = 2",
    "SELECT name FROM people WHERE id = @wanted",
    "CREATE TEMPORARY TABLE picked (id INT PRIMARY KEY)",
    "INSERT INTO picked SELECT id FROM people WHERE team = 1",
    "SELECT COUNT(*) FROM picked JOIN people USING (id)",
    "DROP TEMPORARY TABLE picked",
    "PREPARE counted FROM 'SELECT COUNT(*) FROM people WHERE team = ?'",
    "EXECUTE counted USING @wanted",
    "CALL promote(2)",
    "LOCK TABLES people WRITE",
    "UPDATE people SET score = 0.5 WHERE id = 4",
    "UNLOCK TABLES",
    "BEGIN",
    "DELETE FROM people WHERE id = 3",
    "SAVEPOINT half",
    "DELETE FROM readings WHERE kind = 0 AND taken < 10",
    "ROLLBACK TO half",
    "ROLLBACK",
    "CREATE TABLE visits (id INT PRIMARY KEY)",
    "INSERT INTO visits VALUES (1), (2)",
    "SELECT MAX(id) FROM visits",
    "SELECT id FROM no_such_table",
]


def create(endpoint):
    with endpoint.connect() as connection:
        for statement in TABLES:
            sql.query(connection, statement)


def use(endpoint):
    with endpoint.connect() as connection:
        for statement in [*[RESERVED, SYNTAX, COLLATION, PLAN] * 20, JSON_TYPE, *VARYING, *HARMLESS, *BEYOND]:
            with suppress(pymysql.MySQLError):
                sql.query(connection, statement)
