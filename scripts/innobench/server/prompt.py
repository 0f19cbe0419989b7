"""A server outside any campaign, and a SQL prompt on it."""

import os
import secrets
import signal
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from innobench.catalogue import Catalogue
from innobench.catalogue.roots import holding_roots
from innobench.errors import RunFault
from innobench.paths import cache_dir
from innobench.plan.planner import Plan
from innobench.server import verification
from innobench.server.isolation.choice import Isolations
from innobench.server.jobs import Jobs
from innobench.server.local_host import Node
from innobench.server.protocols import Job, Site, Started
from innobench.sql import Endpoint


@contextmanager
def throwaway(
    plan: Plan, catalogue: Catalogue, *, with_data: bool, data_dir: Path | None, say: Callable[[str], None]
) -> Iterator[tuple[Node, Job, Started]]:
    """The plan's first contender at its largest tier, verified as in a campaign."""
    site = Site(data_dir=data_dir, password=secrets.token_hex(16))
    isolations = Isolations.here(catalogue, data_dir or cache_dir())
    if isolation := isolations.settle(plan.isolations):
        say(f"isolation: {isolations.sentence(isolation)}")
    with holding_roots() as roots, closing(Node(catalogue, site, say)) as node:
        plan, builds = plan.build_engines(catalogue, roots, say)
        node.claim(None)
        cells = [cell for cell in plan.cells if cell.contender == plan.entered[0].id]
        jobs = Jobs(plan.on_host(builds, isolation, None), builds, node)
        job = jobs.of(max(cells, key=lambda cell: cell.buffer_pool_bytes))
        try:
            started = node.start(job, with_data)
        except RunFault as fault:
            raise verification.explain_failure(job.contender, fault) from None
        yield node, job, started


def converse(catalogue: Catalogue, admin: Endpoint, statements: str | None) -> int:
    """Run the mysql client on this terminal, where Ctrl-C is the client's to handle, and return its exit code."""
    login = ["--no-defaults", f"--socket={admin.socket}", f"--user={admin.user}", f"--database={admin.database}"]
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
