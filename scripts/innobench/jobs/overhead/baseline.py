"""The method of the published studies: the server started directly, `sysbench prepare`, and bare sysbench."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from innobench.catalogue import Catalogue
from innobench.jobs.overhead.bench import Bench
from innobench.plan.server_spec import ServerSpec
from innobench.results.sysbench import parse
from innobench.server.local_host import LocalHost, LocalServer
from innobench.util.errors import RunFault


@dataclass(frozen=True)
class ByHand:
    catalogue: Catalogue
    spec: ServerSpec
    server: LocalServer

    def _sysbench(self, script: str, verb: str, **options: object) -> str:
        login = self.server.started.endpoint
        flags = {
            "config_file": "/proc/self/fd/0",
            "db_driver": "mysql",
            "mysql_host": login.host,
            "mysql_port": login.port,
            "mysql_user": login.user,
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
                output = process.communicate(f'mysql-password="{login.password}"\n'.encode())[0]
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
def by_hand(bench: Bench, host: LocalHost, spec: ServerSpec) -> Iterator[ByHand]:
    """The same binary and my.cnf on an empty data directory, with no container."""
    with closing(host.start(spec.with_contender(isolation="none"), empty=True)) as server:
        server.started.endpoint.connect().close()
        yield ByHand(bench.catalogue, spec, server)
