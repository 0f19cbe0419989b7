"""A server outside any campaign, and a SQL prompt on it."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from innobench.campaign.planning import build_engines
from innobench.campaign.ready import make_ready
from innobench.catalogue import Catalogue
from innobench.catalogue.roots import holding_roots
from innobench.load.sql import Endpoint
from innobench.plan.plan import Plan
from innobench.plan.server_spec import ServerSpec
from innobench.server import verification
from innobench.server.local_host import HostOptions, LocalHost, LocalServer
from innobench.util.errors import RunFault


@contextmanager
def first_contender(
    plan: Plan, catalogue: Catalogue, workload: str, *, data_dir: Path | None, say: Callable[[str], None]
) -> Iterator[tuple[LocalHost, ServerSpec]]:
    """This host, and what starts the plan's first contender on it at its largest tier."""
    with holding_roots() as roots, closing(LocalHost(catalogue, HostOptions(data_dir=data_dir), say)) as host:
        isolation = host.isolations.settle(plan.isolations, say)
        plan, builds = build_engines(plan, catalogue, roots, say)
        cells = [
            cell
            for cell in (*plan.cells, *plan.untimed)
            if (cell.contender, cell.workload) == (plan.entered[0].id, workload)
        ]
        yield host, make_ready(plan, builds, isolation).server_spec(max(cells, key=lambda cell: cell.buffer_pool_bytes))


@contextmanager
def throwaway(
    plan: Plan, catalogue: Catalogue, *, with_data: bool, data_dir: Path | None, say: Callable[[str], None]
) -> Iterator[tuple[LocalServer, ServerSpec]]:
    """The plan's first contender and workload, verified as in a campaign."""
    with first_contender(plan, catalogue, next(iter(plan.workloads)), data_dir=data_dir, say=say) as (host, spec):
        try:
            server = host.start(spec, empty=not with_data)
        except RunFault as fault:
            raise verification.explain_failure(spec.contender, fault) from None
        yield server, spec


def converse(catalogue: Catalogue, admin: Endpoint, statements: str | None) -> int:
    """Run the mysql client on this terminal, where Ctrl-C is the client's to handle, and return its exit code."""
    login = ["--no-defaults", *admin.client_options, f"--database={admin.database}"]
    client: list[str | Path] = [catalogue.tool("setpriv"), "--pdeathsig=KILL", catalogue.tool("mysql"), *login]
    # Each client knows one of these two ways to refuse TLS, and warns of the other unless it is given alone.
    version = subprocess.run([catalogue.tool("mysql"), "--version"], capture_output=True, text=True, check=False)
    client.append("--skip-ssl" if "MariaDB" in version.stdout else "--ssl-mode=DISABLED")
    client += [f"--execute={statements}"] if statements else []
    previous = signal.signal(signal.SIGINT, lambda _number, _frame: None)
    try:
        environment = {**os.environ, **catalogue.client_env, "MYSQL_HISTFILE": "/dev/null"}
        return subprocess.call(client, env=environment)
    finally:
        signal.signal(signal.SIGINT, previous)
