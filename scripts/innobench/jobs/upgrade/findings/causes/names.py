"""What takes the place of a variable, SQL mode, collation or system table that an engine lacks."""

import re

from innobench.jobs.upgrade.findings.causes.cause import ANY_ENGINE, UNKNOWN, Cause, Engines, mariadb, mysql, not_on
from innobench.model.engine import Engine

# A pattern for the name, the engines that the advice holds on, and the advice, which may use the pattern's groups.
_Advice = list[tuple[str, Engines, str]]

_VARIABLES: _Advice = [
    ("tx_(isolation|read_only)", mysql(), r"Use transaction_\1. If a connector sends this, update the connector."),
    ("transaction_(isolation|read_only)", ANY_ENGINE, r"Use tx_\1 on this engine."),
    (
        r"query_cache_\w+",
        mysql(8),
        "There is no query cache. Remove the variable. If a connector sends it, update the connector.",
    ),
    ("storage_engine", ANY_ENGINE, "Use default_storage_engine."),
    ("big_tables", mariadb(12), "Remove it. To keep temporary tables on disk, set tmp_memory_table_size to 0."),
    ("old_passwords|secure_auth", mysql(8), "Remove it, and set passwords with ALTER USER ... IDENTIFIED BY."),
    ("log_warnings", mysql(8), "Use log_error_verbosity."),
    ("expire_logs_days", mysql(8), "Use binlog_expire_logs_seconds."),
    ("default_authentication_plugin", mysql(8), "Use authentication_policy."),
    ("have_(?:open)?ssl", mysql(8), "Read the property Enabled from performance_schema.tls_channel_status."),
    ("innodb_log_file(?:_size|s_in_group)", mysql(8), "Use innodb_redo_log_capacity, the size of the whole redo log."),
    ("innodb_redo_log_capacity", ANY_ENGINE, "Use innodb_log_file_size."),
    ("temptable_use_mmap", mysql(9), "Use temptable_max_mmap, where 0 turns it off."),
    ("(?:replica|slave)_parallel_type", mysql(9), "Remove it. Replicas always work as with LOGICAL_CLOCK."),
    ("binlog_transaction_dependency_tracking", mysql(8), "Remove it. The server always works as with WRITESET."),
    ("(?:master|relay_log)_info_repository", mysql(8), "Remove it. The server always works as with TABLE."),
    ("max_execution_time", mariadb(), "Use max_statement_time. It is in seconds, and also ends writes."),
    ("max_statement_time", mysql(), "Use max_execution_time. It is in milliseconds, and ends only SELECT."),
    ("cte_max_recursion_depth", mariadb(), "Use max_recursive_iterations."),
    ("max_recursive_iterations", mysql(8), "Use cte_max_recursion_depth."),
    ("server_uuid", mariadb(), "Use server_id to tell servers apart."),
    ("super_read_only", mariadb(), "Use read_only."),
    ("gtid_(?:executed|purged)", mariadb(), "Use gtid_current_pos or gtid_slave_pos, which have another format."),
    ("gtid_mode|enforce_gtid_consistency", mariadb(), "Remove it. GTIDs are always on in MariaDB."),
    ("gtid_(?:current|binlog|slave)_pos", mysql(), "Use gtid_executed, which has another format."),
    ("information_schema_stats_expiry", ANY_ENGINE, "Remove it. This engine does not cache those statistics."),
    (r"(\w*)replica(?![a-z])(\w*)", not_on(mysql(8, 0, 26)), r"Use the older name, \1slave\2, if this engine has it."),
    (r"\w+", ANY_ENGINE, r"Remove \g<0> from the statement. SHOW VARIABLES lists what this engine has."),
]
_MODES: _Advice = [
    ("NO_AUTO_CREATE_USER", mysql(8), r"Remove \g<0> from sql_mode. GRANT never creates an account on this engine."),
    (
        "DB2|MAXDB|MSSQL|ORACLE|POSTGRESQL",
        mysql(8),
        r"Write PIPES_AS_CONCAT,ANSI_QUOTES,IGNORE_SPACE in sql_mode in place of \g<0>.",
    ),
    ("MYSQL323|MYSQL40", mysql(8), r"Write HIGH_NOT_PRECEDENCE in sql_mode in place of \g<0>."),
    ("TIME_TRUNCATE_FRACTIONAL", mariadb(), r"Remove \g<0> from sql_mode. MariaDB truncates without it."),
    ("TIME_ROUND_FRACTIONAL", mysql(), r"Remove \g<0> from sql_mode. MySQL rounds without it."),
    (r"\w+", ANY_ENGINE, r"Remove \g<0> from sql_mode."),
]
_COLLATIONS: _Advice = [
    (r"utf8mb4_uca1400_(?:nopad_)?(ai_ci|as_c[is])", mysql(8), r"Use utf8mb4_0900_\1, which counts trailing spaces."),
    (r"utf8mb4_0900_(a[is]_c[is])", mariadb(10, 10), r"Use utf8mb4_uca1400_nopad_\1."),
    ("utf8mb4_0900_bin", mariadb(10, 2), "Use utf8mb4_nopad_bin."),
    ("utf8mb4_nopad_bin", mysql(8, 0, 17), "Use utf8mb4_0900_bin."),
    (r"(utf8\w*?)_\w*(?:0900|uca1400)\w*_ci", ANY_ENGINE, r"Use \1_unicode_520_ci, and test your unique keys with it."),
    (r"(utf8\w*?)_\w*(?:0900|uca1400)\w*", ANY_ENGINE, r"Use \1_bin, which sorts by code point."),
    (r"\w+", ANY_ENGINE, "Use another collation of the same character set. SHOW COLLATION lists them."),
]
_SYSTEM_TABLES: _Advice = [
    (r"information_schema\.innodb_sys_(\w+)", mysql(8), r"Read information_schema.innodb_\1."),
    (
        r"information_schema\.innodb_(columns|fields|foreign|foreign_cols|indexes|tables|tablespaces|tablestats|virtual)",
        not_on(mysql(8)),
        r"Read information_schema.innodb_sys_\1.",
    ),
    (r"information_schema\.innodb_(locks|lock_waits)", mysql(8), r"Read performance_schema.data_\1."),
    (r"performance_schema\.data_(locks|lock_waits)", not_on(mysql(8)), r"Read information_schema.innodb_\1."),
    (r"information_schema\.((?:global|session)_(?:status|variables))", mysql(), r"Read performance_schema.\1."),
    (r"performance_schema\.((?:global|session)_(?:status|variables))", mariadb(), r"Read information_schema.\1."),
    (r"information_schema\.tablespaces", mysql(8), "Read information_schema.innodb_tablespaces."),
    (r"mysql\.proc", mysql(8), "Read information_schema.routines. If a connector sends this, update the connector."),
    (r"mysql\.event", mysql(8), "Read information_schema.events."),
    (
        r"(information_schema|performance_schema|mysql|sys)\.[\w$]+",
        ANY_ENGINE,
        r"Read another table. SHOW TABLES FROM \1 lists those of this engine.",
    ),
]


def _cause(kind: str, name: str, advice: _Advice, candidate: Engine) -> Cause:
    for pattern, engines, remedy in advice:
        if engines(candidate) and (found := re.fullmatch(pattern, name)):
            return Cause(f"{kind} {name}", found.expand(remedy))
    return UNKNOWN


def variable(name: str, candidate: Engine) -> Cause:
    return _cause("variable", name.lower(), _VARIABLES, candidate)


def sql_mode(name: str, candidate: Engine) -> Cause:
    return _cause("sql_mode", name.upper(), _MODES, candidate)


def collation(name: str, candidate: Engine) -> Cause:
    return _cause("collation", name.lower(), _COLLATIONS, candidate)


def system_table(name: str, candidate: Engine) -> Cause:
    """Unknown for a table of the user's own."""
    return _cause("table", name.lower(), _SYSTEM_TABLES, candidate)
