"""What a crash loses in a guest. Without KVM this folder takes about half an hour, so it runs only when it is named."""

import pytest

from support import vms

each_engine = pytest.mark.parametrize("engine", ["mariadb-10.11", "mysql-8.4"])


@each_engine
def test_a_power_cut_loses_what_was_only_written(engine, tmp_path):
    campaign = vms.crashed(tmp_path, [(engine, "write"), (engine, "sync")])
    assert vms.lost_commits(campaign)[f"{engine} sync"] == 0
    assert vms.lost_with_write(tmp_path, engine, campaign) > 0


@each_engine
def test_a_killed_server_loses_nothing_that_was_written(engine, tmp_path):
    assert vms.lost_commits(vms.crashed(tmp_path, [(engine, "write")], crash="kill")) == {f"{engine} write": 0}
