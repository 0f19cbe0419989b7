"""A dump and a slow log, recorded from a real server as a DBA records them."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from innobench import catalogue, sql


def as_root(running, *statements):
    """The rows of the last one."""
    with running.admin.connect() as connection:
        return [sql.query(connection, statement) for statement in statements][-1]


def dump(running, target, database):
    pins = catalogue.load()
    program = pins.tools / "libexec/clients/mysqldump"
    options = ["--no-defaults", *running.admin.client_options, "--single-transaction", "--routines"]
    with target.open("wb") as file:
        subprocess.run([program, *options, database], stdout=file, env=os.environ | pins.client_env, check=True)
    return target


@contextmanager
def slow_log(running, target):
    """Every statement of the connections that are opened inside."""
    as_root(running, "SET GLOBAL slow_query_log_file = 'recorded.log', long_query_time = 0, slow_query_log = 1")
    yield target
    as_root(running, "SET GLOBAL slow_query_log = 0")
    shutil.move(running.server.process.launcher.folder / "data/recorded.log", target)
