"""What the harness costs, against running the same server and sysbench by hand."""
