"""Small dumps of one shop, laid out as MySQL Shell and mydumper write them."""

import gzip
import json

ITEM = (
    "CREATE TABLE `it em` (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9), photo BLOB) CHARSET utf8mb4"
    " PARTITION BY HASH (id) PARTITIONS 2;\n"
)
SALE = "CREATE TABLE sale (id INT, note VARCHAR(9)) CHARSET latin1;\n"
TRIGGER = "CREATE TRIGGER paid BEFORE INSERT ON sale FOR EACH ROW BEGIN\nSET NEW.id = 9; \nEND"
FUNCTION = "CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC BEGIN\n-- it's short\nRETURN 2 * n; \nEND"
VIEWS = {"a": "CREATE VIEW a AS SELECT n FROM z;\n", "z": "CREATE VIEW z AS SELECT twice(id) AS n FROM sale;\n"}


def written(folder, files):
    folder.mkdir()
    for name, content in files.items():
        text = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def of_shell(database="shop", pack=gzip.compress, ending="gz"):
    item = f"{database}@it%20em"
    csv = {"fieldsTerminatedBy": ",", "fieldsEnclosedBy": '"', "linesTerminatedBy": "\r\n"}
    files = {
        "@.json": {"schemas": [database], "basenames": {database: database}, "serverVersion": "8.0.36-28"},
        "@.done.json": {"chunkFileBytes": {f"{item}@p0@0.tsv.{ending}": 1}},
        "@.users.sql": "CREATE USER IF NOT EXISTS 'app'@'%' IDENTIFIED WITH 'sha256_password' AS 'x';\n",
        f"{database}.json": {
            "tables": ["it em", "sale"],
            "views": list(VIEWS),
            "procedures": [],
            "basenames": {"it em": item},
        },
        f"{database}.sql": f"CREATE DATABASE IF NOT EXISTS {database};\nUSE {database};\nDELIMITER ;;\n{FUNCTION};;\n",
        f"{item}.json": {
            "options": {"columns": ["name", "id", "photo"], "decodeColumns": {"photo": "FROM_BASE64"}},
            "triggers": [],
            "basenames": {"p0": f"{item}@p0", "p1": f"{item}@p1"},
        },
        f"{item}.sql": ITEM,
        f"{item}@p0@0.tsv.{ending}": pack("é\\t😀\t0\tAP8K\n".encode()),
        f"{item}@p0@0.tsv.{ending}.idx": b"\0" * 8,
        f"{item}@p0@@1.tsv.{ending}": pack(b""),
        f"{item}@p1@@0.tsv.{ending}": pack(b"\\N\t1\t\\N\n"),
        f"{database}@sale.json": {"options": {"columns": ["id", "note"], **csv}, "triggers": ["paid"]},
        f"{database}@sale.sql": SALE,
        f"{database}@sale.csv": '1,"é,b"\r\n',
        f"{database}@sale.triggers.sql": f"DELIMITER ;;\n{TRIGGER};;\n",
    }
    for view, definition in VIEWS.items():
        files[f"{database}@{view}.pre.sql"] = f"CREATE VIEW {view} AS SELECT 1 AS n;\n"
        files[f"{database}@{view}.sql"] = f"DROP VIEW {view};\n{definition}"
    return files


def of_mydumper(database="shop", pack=gzip.compress, ending="gz"):
    files = {
        "metadata": "# Started dump at: 2026-01-01 00:00:00\n# Finished dump at: 2026-01-01 00:00:01\n",
        "mydumper_0-schema-create.sql": f"/*!40101 SET NAMES binary*/;\nCREATE DATABASE `{database}`;\n",
        "mydumper_0-schema-post.sql": f"{FUNCTION};\n",
        f"mydumper_0.mydumper_1-schema.sql.{ending}": pack(ITEM.encode()),
        "mydumper_0.mydumper_1.00000.sql": 'INSERT INTO `it em` VALUES\n(0,"é\\t😀",0x00ff0a);\n',
        "mydumper_0.mydumper_1.00000.00001.sql": "INSERT INTO `it em` VALUES\n(1,NULL,NULL);\n",
        "mydumper_0.sale-schema.sql": SALE,
        "mydumper_0.sale-schema-triggers.sql": f"{TRIGGER};\n",
        "mydumper_0.sale.00000.sql": "LOAD DATA LOCAL INFILE 'mydumper_0.sale.00000.dat' INTO TABLE sale"
        " CHARACTER SET binary (id,note);\n",
        f"mydumper_0.sale.00000.dat.{ending}": pack(b"1\t\xe9,b\n"),
    }
    for view, definition in VIEWS.items():
        files[f"mydumper_0.{view}-schema.sql"] = f"CREATE TABLE {view} (n INT) ENGINE=MEMORY;\n"
        files[f"mydumper_0.{view}-schema-view.sql"] = f"DROP TABLE IF EXISTS {view};\n{definition}"
    return files
