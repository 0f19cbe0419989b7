"""The method of the published studies: the server started directly, `sysbench prepare`, and bare sysbench."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from innobench.catalogue import Catalogue
from innobench.errors import RunFault
from innobench.overhead.bench import Bench
from innobench.plan.server_spec import ServerSpec
from innobench.results.sysbench import parse
from innobench.server import snapshots
from innobench.server.launch import Launcher
from innobench.server.process import Address, Mysqld, running
from innobench.server.storage import Storage
from innobench.sql import Endpoint


@dataclass(frozen=True)
class ByHand:
    catalogue: Catalogue
    spec: ServerSpec
    server: Mysqld
    login: Endpoint

    def _sysbench(self, script: str, verb: str, **options: object) -> str:
        flags = {
            "config_file": "/proc/self/fd/0",
            "db_driver": "mysql",
            "mysql_host": self.login.host,
            "mysql_port": self.login.port,
            "mysql_user": self.login.user,
            "tables": self.spec.dataset.tables,
            "table_size": self.spec.dataset.rows,
            "rand_type": self.spec.distribution,
            **options,
        }
        words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        command = [self.catalogue.tool("sysbench"), self.catalogue.sysbench_scripts / f"{script}.lua"]
        with self.catalogue.spawner.spawn(
            [*command, *words, verb], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=self.catalogue.client_env
        ) as process:
            try:
                output = process.communicate(f'mysql-password="{self.login.password}"\n'.encode())[0]
            finally:
                process.kill()
        text = output.decode(errors="replace")
        if process.returncode or "FATAL" in text:
            raise RunFault(f"the baseline's `sysbench {verb}` failed", *text.splitlines()[-4:])
        return text

    def prepare(self, threads: int) -> float:
        """Returns the seconds that it took."""
        began = time.perf_counter()
        self._sysbench("oltp_read_write", "prepare", threads=threads)
        return time.perf_counter() - began

    def tps(self, threads: int, seconds: int, seed: int) -> float:
        options = {"threads": threads, "time": seconds, "report_interval": 1, "rand_seed": seed}
        return parse(self._sysbench(self.spec.workload.name, "run", **options)).tps or 0


@contextmanager
def by_hand(bench: Bench, spec: ServerSpec) -> Iterator[ByHand]:
    """The job's binary and my.cnf on an empty data directory, with no container."""
    storage, address = Storage(bench.folder), Address()
    snapshots.ensure_empty(bench.catalogue, storage, spec)
    with storage.server_folder() as folder:
        storage.restore(spec.snapshot_name(empty=True), spec.build, folder)
        with running(Launcher(bench.catalogue, spec.build, "none", folder), spec.config(), address) as server:
            login = server.admit_client(address)
            login.connect().close()
            yield ByHand(bench.catalogue, spec, server, login)
