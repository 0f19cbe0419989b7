"""A real server for one test, started the way a campaign starts it."""

import os
from contextlib import contextmanager
from dataclasses import dataclass

from innobench import catalogue
from innobench.plan.planner import make_plan
from innobench.server.prompt import throwaway
from innobench.suite.loader import Chosen
from innobench.suite.schema import Suite
from innobench.units import MIB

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


@contextmanager
def server(engine, *, pool=64 * MIB, workload=None, isolation=ISOLATION, **keys):
    """`keys` are suite keys, such as settings, my_cnf, tolerate, dataset and threads.

    The tables are loaded only if a workload is given. A mismatch that is not tolerated raises InputError.
    """
    defaults = {
        "workloads": [workload or "oltp_read_write"],
        "tiers": [pool],
        "threads": [4],
        "warmup": {"read_threads": 1, "write_threads": 1},
        "dataset": {"tables": 2, "rows": 1000},
        "contenders": [{"engine": engine}],
        "isolation": isolation,
    }
    pins = catalogue.load()
    plan = make_plan(Chosen("test", "", Suite.model_validate({**defaults, **keys})), pins)
    with throwaway(plan, pins, with_data=workload is not None, data_dir=None, say=print) as parts:
        yield Running(*parts)
