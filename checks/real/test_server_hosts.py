"""The two protocols, on this host and on a server that already runs. A remote host is among the host checks."""

from contextlib import closing

import psutil
import pytest

from innobench import catalogue
from innobench.campaign.ready import make_ready
from innobench.campaign.run import run_campaign
from innobench.load import sql
from innobench.server.local_host import HostOptions, LocalHost
from innobench.server.running.host import RunningHost
from innobench.util.errors import HostError, InputError, RunFault
from support.servers import plan_for
from support.two_servers import hold_two_servers, rows, specs


@pytest.fixture(scope="module")
def both():
    return specs("mariadb-10.11", "mysql-8.4")


@pytest.fixture
def host():
    with closing(LocalHost(catalogue.load(), HostOptions(), print)) as local:
        yield local


def test_two_servers_are_alive_at_once(host, both):
    hold_two_servers(host, *both)


def test_a_host_ends_the_servers_that_were_left_open(host, both):
    processes = [psutil.Process(host.start(spec).process.pid) for spec in both]
    host.close()
    assert not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)


def test_a_server_that_already_runs_gets_the_same_rows_again_and_is_left_running(host, both, tmp_path):
    own = host.start(both[0])
    login = own.started.endpoint
    with own.login.connect() as connection:
        sql.query(connection, "DROP TABLE sbtest1, sbtest2")
    lines = (f"{name} = {getattr(login, name)}\n" for name in ("port", "user", "password", "database"))
    (tmp_path / "client.cnf").write_text("[client]\n" + "".join(lines))
    plan = plan_for(contenders=[{"connect": tmp_path / "client.cnf", "label": "theirs"}])
    spec, existing = make_ready(plan, {}, "").server_spec(plan.cells[0]), RunningHost(host, catalogue.load(), print)
    with closing(existing.start(spec)) as server:
        assert server.started.snapshot.fingerprint == own.started.snapshot.fingerprint
        assert server.started.observation.tables == own.started.observation.tables
        server.get_ready(scan=True, writes=True)
        server.start_recording(1)
        assert list(server.stop_recording().files) == ["status.csv"]
        assert server.settle(60)
    assert rows(own, "DELETE FROM sbtest1 WHERE id = 1") == 999
    with closing(existing.start(spec)) as server:
        assert rows(own) == 1000
        own.close()
        with pytest.raises(RunFault, match="failed a request"):
            server.status()
    with pytest.raises(HostError, match="cannot log in"):
        existing.start(spec)


def test_a_refused_campaign_names_the_engine_at_fault(tmp_path):
    plan = plan_for("mysql-8.4", "mariadb-10.11", my_cnf={"innodb_redo_log_capacity": "32M"})
    with pytest.raises(InputError) as raised:
        run_campaign(plan, catalogue.load(), tmp_path / "out")
    assert raised.value.engine == plan.entered[1].engine.id
