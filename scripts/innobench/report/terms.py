"""innobench's and sysbench's terms, spelt out for a reader who has met neither."""

SCENARIOS = {
    "rw-local": "read-write, local client",
    "ro-local": "read-only, local client",
    "rw-network": "read-write, over a network",
    "ro-network": "read-only, over a network",
}

WORKLOADS = {
    "oltp_read_write": "sysbench's standard mix, with 14 reads and 4 writes in a transaction",
    "oltp_read_only": "sysbench's standard mix without its writes",
    "oltp_write_only": "sysbench's standard mix without its reads",
    "oltp_point_select": "single rows, read by primary key",
    "oltp_update_index": "updates of an indexed column",
    "oltp_update_non_index": "updates of a column that has no index",
    "oltp_insert": "inserts of single rows",
    "oltp_delete": "deletes of single rows",
    "select_random_points": "reads of several rows through an index",
    "select_random_ranges": "reads of short ranges of an index",
    "orders": "a small shop, with joins and rows that many transactions want",
    "tpcc": "a wholesaler's five transactions, derived from TPC-C",
}

GLOSSARY = {
    "Contender": "One engine with its settings.",
    "Baseline": "The contender that the others are compared with.",
    "Scenario": "Whether the workload writes (rw) or only reads (ro), and whether sysbench, the client, ran on the "
    "server's host (local) or on another one (network).",
    "Tier, or pool": "The size of InnoDB's buffer pool, which decides how much of the data fits in memory.",
    "Threads": "How many connections are busy at once.",
    "Point": "One workload at one tier and number of threads. Each run of it by one contender is a cell.",
    "TPS": "Transactions per second.",
    "p95": "The time within which 95% of the transactions finished.",
    "Margin": "The largest difference that still counts as a tie.",
    "Stand-in": "An engine that ran in place of one that could not be had.",
}
