"""A dump and query logs, recorded from a real server as a DBA records them."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from innobench import catalogue, sql


def as_root(running, *statements):
    """The rows of the last one."""
    with running.admin.connect() as connection:
        return [sql.query(connection, statement) for statement in statements][-1]


def dump(running, target, *arguments):
    pins = catalogue.load()
    program = pins.tools / "libexec/clients/mysqldump"
    options = ["--no-defaults", *running.admin.client_options, "--single-transaction", "--routines"]
    with target.open("wb") as file:
        subprocess.run([program, *options, *arguments], stdout=file, env=os.environ | pins.client_env, check=True)
    return target


@contextmanager
def _recording(running, target, switch):
    as_root(running, f"SET GLOBAL {switch}_file = '{switch}', long_query_time = 0, {switch} = 1")
    yield target
    as_root(running, f"SET GLOBAL {switch} = 0")
    shutil.move(running.server.process.launcher.folder / "data" / switch, target)


def slow_log(running, target):
    """Every statement of the connections that are opened inside."""
    return _recording(running, target, "slow_query_log")


def general_log(running, target):
    return _recording(running, target, "general_log")
