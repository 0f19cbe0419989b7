"""Fair, reproducible benchmarks of MySQL, MariaDB and Percona Server. The Python API is `innobench.api`."""

__version__ = "0.1.0"
