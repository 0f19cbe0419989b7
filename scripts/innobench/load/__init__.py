"""Putting load on a server, with sysbench."""
