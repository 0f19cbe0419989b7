"""Words that people put into the names of logs. The patterns are for lower case, with `_` in place of `-`."""

import re

from innobench.settings.known import SETTINGS


def _words(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])")


_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)"
)
DATE = re.compile(
    r"(?<!\d)(?:20\d\d[_.]?[01]\d[_.]?[0-3]\d|[0-3]\d[_.][0-3]\d[_.]20\d\d|1\d{9})"
    r"(?:[t_ .]?\d\d(?:[_:.]?\d\d){1,2})?(?!\d)"
    r"|(?<![^\W_])(?:20[1-3]\d_[01]\d|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:day|night|week)_?\d+"
    rf"|(?:\d{{1,4}}_?)?{_MONTH}(?:_?\d{{1,4}}){{1,2}}|\d{{1,4}}_?{_MONTH})(?![^\W_])"
)
ORDINARY = re.compile(
    r"(?:res|results?|out|output|logs?|txt|data|raw|runs?|tests?|bench|benchmarks?|sb|sysbench|oltp)\d{0,2}"
    r"|gz|xz|bz2|csv|json|lua|(?:ubu|deb|el)\d+|first|second|third|again|rerun|[a-z]"
)
PROCESS_NUMBER = re.compile(r"\d{3}[1-9]")
# What people call the folders of two engines.
SIDE = re.compile(r"old|new|before|after|base(?:line)?")
SHORT_SCRIPT = re.compile(r"r[ow]|wo|read(?:only|write)|writeonly|pointselects?")

_KNOWN = sorted({option.removeprefix("innodb_") for setting in SETTINGS.values() for option in setting.options})
_OPTIONS = (
    rf"{'|'.join(reversed(_KNOWN))}|(?:sync_?)?bin_?log|log_?bin|(?:flush_)?trx_commit|double_?write|dblwr|ahi"
    r"|thread_?pool(?:_size)?|thread_concurrency|io_?cap(?:acity)?|buffer_?pool(?:_size)?|query_?cache|read_?ahead"
    r"|perf_?schema|pfs|gtid|numa|smt|spin_?wait(?:_delay)?|gcc|clang"
)
# These could be part of a test's name too, unless a value follows.
_SHORT_OPTIONS = (
    r"sync|flush(?:_?log)?|trx(?=_?[012](?!\d))|tp|qc|pool|i?bp|buf|mem|memory|ram|instances|redo(?:_?log)?|spin"
    r"|v?cpus?|cores?|raid"
)
_VALUE = r"[_=]?(?:\d+[a-z]{0,3}|on|off)"
# The number of a setting is its value, and does not count repeats.
SETTING = _words(rf"(?:no_?)?(?:innodb_)?(?:{_OPTIONS})(?:{_VALUE})?", rf"(?:{_SHORT_OPTIONS}){_VALUE}", r"no_?tp|tp")
SETUP = _words(
    # How the server was configured or built.
    r"on|off|enabled?|disabled?|defaults?|(?:un)?tuned|stock|vanilla|base(?:line)?|(?:un)?patch(?:ed)?|before|after",
    r"old|new|(?:config|conf|cnf|cfg)(?:_?[a-z](?![a-z])|\d*)|pool_of_threads|(?:one_)?thread_per_connection",
    r"(?:no_?)?(?:pgo|lto|bolt|thp|huge_?pages|large_?pages|ssl|tls|fsync|o_?direct|o_?dsync|aio|io_?uring|turbo)",
    r"debug|release|(?:je|tc|mi)malloc|glibc|(?:non_?)?durable|relaxed|semi_?sync|write_?(?:back|through)",
    r"innodb|myisam|aria|myrocks|rocksdb|tokudb|read_(?:un)?committed|repeatable_read|serializable",
    # What it ran on.
    r"nvme\d*|sata|ssd|hdd|optane|ebs|gp[23]|nfs|tmpfs|ramdisk|ext[34]|xfs|zfs|btrfs|docker|k8s|(?:bare_?)?metal",
    r"tcp|socket|local(?:host)?|remote|aws|gcp|azure|intel|amd(?:64)?|arm(?:64)?|aarch64|x86(?:_64)?|xeon|epyc",
    r"graviton\d?|ubuntu\d*|debian\d*|centos\d*|rhel\d*|[a-z]\d[a-z]{0,3}[._]\d*x?large|laptop|desktop|prod|staging",
    r"(?:host|node|server|srv|box|machine|vm|db)_?(?:\d+|[a-z])|(?:host|machine)_[a-z]+",
    # A size of memory, and not a number of rows such as `10m`.
    r"(?<!data_)(?<!table_)(?!data|table)[a-z]*\d+(?:\.\d+)?(?:gi?b?|mi?b)|(?:128|256|512|768|1024|2048|4096|8192)m",
)

# Tests that go by a number or a letter.
NUMBERED_TEST = re.compile(
    r"(?<![^\W_])(?:(?:workload|wl|ycsb|scenario|testcase)_?(?:\d+|[a-z])|test_?[a-z](?<!tests))(?![^\W_])"
    r"|(?<![^\W_])(?:q|query|mix|case|script)\d+[a-z]?(?![^\W_])"
    r"|(?<![^ .])(?:q|query|mix|case|script)_(?:\d+|[a-z])(?![^\W_])"
)
TEST = re.compile(
    r"(?:select|insert|update|delete|upsert|replace|scan|lookup|point|range|join|sort|read|write|count|sum)s?\d*"
    r"|query|queries|distinct|uniform|zipf(?:ian)?|pareto|gaussian|tpch|tpcds|ycsb|linkbench"
)
