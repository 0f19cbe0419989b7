"""What must hold on any host that starts servers. As a program, it tries the host at an SSH target."""

import sys
from contextlib import closing

import pymysql
import pytest

from innobench import catalogue
from innobench.campaign.planning import build_engines
from innobench.campaign.ready import make_ready
from innobench.catalogue.roots import holding_roots
from innobench.load import sql
from innobench.server.local_host import HostOptions
from innobench.server.remote.remote_host import connect
from support.servers import ISOLATION, plan_for


def specs(*engines):
    with holding_roots() as roots:
        plan, builds = build_engines(plan_for(*engines), catalogue.load(), roots, print)
    plan = make_ready(plan, builds, ISOLATION)
    return list({cell.contender: plan.server_spec(cell) for cell in plan.cells}.values())


def rows(server, change="DO 1"):
    with server.started.endpoint.connect() as connection:
        sql.query(connection, change)
        return sql.query(connection, "SELECT COUNT(*) FROM sbtest1")[0][0]


def hold_two_servers(host, first, second):
    with closing(host.start(second)) as other:
        with closing(host.start(first)) as one:
            assert (rows(one, "DELETE FROM sbtest1 WHERE id > 10"), rows(other)) == (10, 1000)
            for server in (one, other):
                server.start_recording(1)
            for server in (one, other):
                server.check()
                assert {"status.csv", "system.csv"} <= server.stop_recording().files.keys()
            assert [server.status()["com_delete"] for server in (one, other)] == ["1", "0"]
        with pytest.raises(pymysql.OperationalError):
            rows(one)
        other.get_ready(scan=True, writes=False)
        assert (rows(other), other.broken_invariants(second.workload.name)) == (1000, [])


if __name__ == "__main__":
    with connect(sys.argv[1], catalogue.load(), HostOptions(), print) as remote:
        hold_two_servers(remote, *specs("mariadb-10.11") * 2)
