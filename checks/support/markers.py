"""A dump, a query log and a my.cnf with a different marker in each place that can hold text, and a search for them.

The current engine is MariaDB and the candidate MySQL, so that parts of the dump are refused and statements fail.
"""

import re
import tarfile

import pandas as pd

from support.query_logs import Sent, slow_log

# A word, a card number, an address, and a word in hexadecimal.
_MARKER = re.compile(rb"(?i)zq[a-z]{4,}_x|4111111\d{4,9}|10\.77\.\d+\.\d+|7a717a71[0-9a-f]+")
# The my.cnf that is handed over keeps these, since production's server needs them.
PLACES = {"zqdatadir_x", "zqlogpath_x", "zqbinlog_x", "zqreport_x", "zqtlskey_x", "zqreplicated_x", "10.77.0.1"}

MY_CNF = """\
# zqtop_x
[client]
user = zqclientuser_x
password = zqclientpassword_x
host = zqclienthost_x
[xtrabackup]
encrypt-key = zqbackupkey_x
[mysqld]
# the password of repl is zqcomment_x
; password = zqoldpassword_x
datadir = /srv/zqdatadir_x
log_error = /var/log/zqlogpath_x.log
log_bin = zqbinlog_x
report_host = zqreport_x
report_password = 41111110001
bind_address = 10.77.0.1
ssl_key = /etc/zqtlskey_x.pem
replicate_do_db = zqreplicated_x
init_connect = "SET @who = 'zqinit_x'"
init_slave = "SET @who = 'zqinitreplica_x'"
max_connections = 200 # zqinline_x
file_key_management_filekey = zqfilekey_x
keyring_encrypted_file_password = zqkeyring_x
s3_secret_key = /zqsecretkey_x
loose-s3-access-key = zqaccesskey_x
loose_vendor_licence = zqunforeseen_x
feedback_url = https://zqurluser_x:zqurlpassword_x@example.org/
wsrep_provider_options = "socket.ssl_password=zqprovider_x"
query_cache_size = 8M
!include more.cnf
[galera]
wsrep_sst_auth = backup:zqsst_x
"""
INCLUDED = "[mysqld]\nsort_buffer_size = 512K # zqincluded_x\nhashicorp_key_management_token = zqtoken_x\n"

DUMP = """\
-- MariaDB dump 10.19
-- Host: zqdumphost_x    Database: shop
CREATE DATABASE shop;
USE shop;
CREATE USER zqdumpuser_x@zqdumpfrom_x IDENTIFIED BY 'zqdumppassword_x';
CREATE TABLE people (
  id INT PRIMARY KEY, name VARCHAR(60) DEFAULT 'zqdefault_x' COMMENT 'zqcolumncomment_x', born DATE,
  kind ENUM('zqenum_x', 'zqenumtwo_x'), KEY (name)
) COMMENT = 'zqtablecomment_x';
INSERT INTO people VALUES (1, 'zqalice_x', '1987-06-05', 'zqenum_x'), (2, 'it''s zqbob_x', NULL, NULL);
CREATE TABLE hosts (address INET6 DEFAULT '::ffff:10.77.0.2' COMMENT 'zqrefusedtable_x');
CREATE TABLE mail (address VARCHAR(60)) DEFAULT CHARSET = utf8mb4;
INSERT INTO mail VALUES ('zqduplicate_x@example.org'), ('zqduplicate_x@example.org');
ALTER TABLE mail ADD UNIQUE KEY once (address);
INSERT INTO people (id, born) VALUES (3, 'zqbaddate_x');
INSERT INTO people (id, name) VALUES (4, 'O'zqbrokenquote_x and O'zqafterquote_x');
INSERT INTO people (id, name) VALUES (5, zqunquoted_x);
CREATE INDEX IF NOT EXISTS by_birth ON people (born) COMMENT 'zqindex_x';
CREATE VIEW twice AS SELECT * FROM (SELECT 'zqviewcolumn_x', 'zqviewcolumn_x') AS both_alike;
CREATE VIEW some AS SELECT id FROM people MINUS SELECT 41111110002 FROM people WHERE name = 'zqview_x';
CREATE TABLE guarded (name VARCHAR(60));
DELIMITER ;;
CREATE DEFINER = `zqdefiner_x`@`zqdefinerhost_x` PROCEDURE forget(who INT) BEGIN
  -- zqroutinecomment_x
  DELETE FROM people WHERE id = who RETURNING 'zqroutine_x', 41111110003, "zqroutinetwo_x";
END ;;
CREATE TRIGGER guard BEFORE INSERT ON guarded FOR EACH ROW BEGIN
  SET @said = CONCAT('Table ', NEW.name, ' is zqsignal_x');
  SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = 1146, MESSAGE_TEXT = @said;
END ;;
DELIMITER ;
INSERT INTO guarded VALUES ('zqguardedrow_x');
"""

STATEMENTS = """\
SELECT * FROM people WHERE name = 'zqstring_x'
SELECT born FROM people WHERE name = "zqdouble_x" AND id = 41111110004
SELECT kind FROM people WHERE name = 0x7a717a71686578
SELECT /* zqsqlcomment_x */ id FROM people WHERE id = 1 -- zqtrailing_x
SELECT /*+ zqhint_x alice@zqhintmail_x.org */ name FROM people WHERE id = 1
SELECT /*+ QB_NAME(zqblock_x) INDEX(people zqhintindex_x) */ name FROM people WHERE id = 2
SELECT /*!99999 zqneverrun_x */ born, id FROM people WHERE id = 2
SELECT /*!80000 'zqversioned_x', */ name, id FROM people WHERE id = 1
SELECT name AS 'zqalias_x', CAST(name AS SIGNED) FROM people ORDER BY id
SELECT id FROM people WHERE born = 'zqdate_x'
SELECT id FROM people WHERE born > '' AND id > 0
SELECT JSON_EXTRACT('zqjson_x', '$.zqpath_x')
SELECT id FROM people WHERE name REGEXP 'zqregex_x[['
SELECT 41111110005 * 41111110005 * id FROM people
SELECT * FROM hosts WHERE address = '::ffff:10.77.0.3'
DELETE FROM people WHERE id = 9 RETURNING 'zqnear_x', 41111110006, 'zqcut_x and so on far past the end of the quote'
INSERT INTO people (id, name) VALUES (1, 'zqinsert_x')
INSERT INTO people (id, born) VALUES (7, '0000-00-00')
INSERT INTO guarded VALUES ('zqguardedlog_x')
CALL forget(41111110007)
SET @mine = 'zqvariable_x'
SET SESSION time_zone = 'zqzone_x'
SET SESSION sql_mode = 'NO_AUTO_CREATE_USER'
CREATE USER zqaccount_x@zqaccounthost_x IDENTIFIED BY 'zqpassword_x'
GRANT SELECT ON shop.* TO `zqgrantee_x`@`10.77.0.4`, zqrole_x
SET PASSWORD FOR zqchanged_x = PASSWORD('zqnewpassword_x')
SHOW GRANTS FOR zqshown_x@zqshownhost_x
CREATE DEFINER = zqowner_x@zqownerhost_x VIEW later AS SELECT 'zqlogview_x'
CHANGE MASTER TO MASTER_HOST = 'zqsource_x', MASTER_PASSWORD = 'zqsourcepassword_x'
SELECT id FROM people WHERE name = 'O'zqlogquote_x and O'zqlogquotetwo_x'
"""


def write_inputs(folder):
    log = slow_log([Sent(number, text.encode()) for number, text in enumerate(STATEMENTS.splitlines())], "mariadb")
    log = log.replace(b"app[app] @ localhost []", b"zqloguser_x[zqloguser_x] @ zqloghost_x [10.77.0.5]")
    files = {"shop.sql": DUMP.encode(), "slow.log": log, "prod.cnf": MY_CNF.encode(), "more.cnf": INCLUDED.encode()}
    for name, content in files.items():
        (folder / name).write_bytes(content)


def markers_in(content):
    return {
        found.decode().lower() for found in _MARKER.findall(content if isinstance(content, bytes) else content.encode())
    }


def _contents(path):
    if path.name.endswith(".tar.gz"):
        with tarfile.open(path) as archive:
            yield from (archive.extractfile(member).read() for member in archive if member.isfile())
    else:
        content = path.read_bytes()
        yield pd.read_parquet(path).to_csv() if content.startswith(b"PAR1") else content


def markers_under(folder):
    """By the name of each file that has any. Archives and Parquet files are searched inside."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    found = {path.relative_to(folder).as_posix(): set().union(*map(markers_in, _contents(path))) for path in files}
    return {name: markers for name, markers in found.items() if markers}
