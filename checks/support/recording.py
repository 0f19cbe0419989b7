"""A dump and query logs, recorded from a real server as a DBA records them."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from innobench import catalogue
from innobench.load import sql
from innobench.util.units import MIB
from support import load
from support.servers import server

THREADS = 4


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


def orders(folder, *, size, seconds, application=None):
    """Make shop.sql and slow.log from the `orders` workload on MySQL 8.0. An `application` adds its own statements."""
    folder.mkdir(parents=True, exist_ok=True)
    with server("mysql-8.0", workload="orders", dataset={"size": size}, pool=256 * MIB) as running:
        if application:
            application.create(running.endpoint)
        dump(running, folder / "shop.sql", running.endpoint.database)
        with slow_log(running, folder / "slow.log"):
            if application:
                application.use(running.endpoint)
            load.run(running.spec.create_workload(), folder, running.endpoint, threads=THREADS, seconds=seconds)
