"""A real server for one test, started the way a campaign starts it."""

import os
from contextlib import contextmanager
from dataclasses import dataclass

from innobench import catalogue
from innobench.campaign.planning import make_plan
from innobench.campaign.throwaway import throwaway
from innobench.server.running.login import with_running_servers
from innobench.suite.loader import Chosen
from innobench.suite.schema import Suite
from innobench.util.units import MIB

ISOLATION = "nspawn" if os.geteuid() == 0 else "none"


@dataclass
class Running:
    server: object
    spec: object

    def __getattr__(self, name):
        """Also `endpoint`, `observation`, `mismatches` and `snapshot`."""
        return getattr(self.server.started, name)

    @property
    def pid(self):
        return self.server.process.pid

    @property
    def contender(self):
        return self.spec.contender

    @property
    def admin(self):
        """Root's login, over the socket."""
        return self.server.login


def plan_for(*engines, pool=64 * MIB, workload=None, **keys):
    """`keys` are suite keys, such as settings, my_cnf, tolerate, isolation, dataset and threads."""
    defaults = {
        "workloads": [workload or "oltp_read_write"],
        "tiers": [pool],
        "threads": [4],
        "warmup": {"read_threads": 1, "write_threads": 1},
        "dataset": {"tables": 2, "rows": 1000},
        "contenders": [{"engine": engine} for engine in engines],
        "isolation": ISOLATION,
    }
    chosen = Chosen("test", "", Suite.model_validate({**defaults, **keys}))
    return make_plan(with_running_servers(chosen, remote=False, sharded=False), catalogue.load())


@contextmanager
def server(engine, *, workload=None, **keys):
    """The tables are loaded only if a workload is given. A mismatch that is not tolerated raises InputError."""
    plan = plan_for(engine, workload=workload, **keys)
    with throwaway(plan, catalogue.load(), with_data=workload is not None, data_dir=None, say=print) as parts:
        yield Running(*parts)
