import pytest

from innobench.analysis.diagnosis.cell import Costs, diagnose
from innobench.analysis.diagnosis.flags import FLAGS
from innobench.util.units import GIB, MIB
from support import foreign
from support.synthetic import Measured, counters, sysbench_log, write_campaign

PAGE = 16384


def system(server=2.0, client=0.5, other=0.0, steal=0.0, cpus=(8, 8), **rates):
    """Counters of a host with eight CPUs. None stands for a process on another host."""
    busy = (server or 0) + (client or 0) + other
    users = {"server": (server, cpus[0]), "client": (client, cpus[1])}
    here = {who: use for who, use in users.items() if use[0] is not None}
    rates = {"cpu_user_s": busy, "cpu_idle_s": 8 - busy - steal, "cpu_steal_s": steal, "disk_busy_s": 0.1, **rates}
    rates |= {f"{who}_cpu_s": used for who, (used, _) in here.items()}
    return counters(gauges={f"{who}_cpus": allowed for who, (_, allowed) in here.items()}, **rates)


def diagnosed(folder, tps=100, status=None, client=None, host=None, **cell):
    files = {"system.csv": system(**host or {}), "status.csv": counters(**status or {})}
    if client:
        files["client-system.csv"] = system(server=None, **client)
        cell["scenario"] = "rw-network"
    measured = Measured("mysql-8.4.2", tps, **{"threads": 16, "files": files, **cell})
    campaign = write_campaign(folder, [measured], dataset_bytes=GIB)
    return diagnose(campaign, campaign.cells[0])


def test_costs_per_transaction(tmp_path):
    disk = {"disk_reads": 300, "disk_writes": 50, "disk_read_bytes": 1000, "disk_write_bytes": 2000}
    found = diagnosed(tmp_path, host={"context_switches": 4000, **disk}, status={"innodb_buffer_pool_reads": 0})
    assert found.costs == Costs(20, 5, 25, 40, 3, 0.5, 10, 20)
    assert (found.bottleneck, found.flags) == ("none", [])


@pytest.mark.parametrize(
    ("expected", "cell"),
    [
        ("server CPU", {"host": {"server": 3.9, "cpus": (4, 4)}}),
        ("client CPU", {"host": {"client": 1.9, "cpus": (6, 2)}}),
        ("client CPU", {"host": {"client": 0.95}, "threads": 1}),
        ("server CPU", {"host": {"server": 6, "client": 1.8, "disk_busy_s": 1}}),
        ("client CPU", {"host": {"server": 3, "client": 4.8}}),
        ("host CPU", {"host": {"other": 5.4}}),
        ("disk", {"host": {"disk_busy_s": 0.95}}),
        ("client CPU", {"host": {"client": None}, "client": {"client": 7.5}}),
        ("server CPU", {"host": {"server": 7.5, "client": None}, "client": {"client": 1}}),
        ("unknown", {"files": {}}),
        ("unknown", {"tps": None}),
    ],
)
def test_bottleneck(tmp_path, expected, cell):
    assert diagnosed(tmp_path, **cell).bottleneck == expected


RAISING = {
    "no-disk-reads": {"pool": GIB // 2, "host": {"server_read_bytes": 0}, "status": {"innodb_buffer_pool_reads": 500}},
    "still-reading": {"status": {"innodb_buffer_pool_reads": 20}},
    "starved-pool": {"status": {"innodb_buffer_pool_wait_free": 5}},
    "retries": {"log": {"errors": 2}},
    "clipped": {"tps": 0.3},
    "stalls": {"tps": [100] * 5 + [0] + [100] * 4},
    "steal": {"host": {"steal": 0.4}},
    "foreign-load": {"host": {"other": 1.5}},
    "client-bound": {"host": {"server": 4.5, "client": 3.3}},
    "swapping": {"host": {"swap_out_bytes": 4 * MIB}},
}


@pytest.mark.parametrize("kind", FLAGS)
def test_each_flag_is_raised_alone(tmp_path, kind):
    found = diagnosed(tmp_path, **RAISING[kind])
    assert (found.flag_kinds, len(found.flags)) == ([kind], 1)


def test_a_small_tier_that_reads_is_as_it_should_be(tmp_path):
    assert diagnosed(tmp_path, pool=GIB // 2, host={"server_read_bytes": 500 * PAGE}).flags == []


def test_imported_tools_give_costs_without_their_since_boot_samples(tmp_path):
    files = {
        "a.log": sysbench_log(100),
        "a.iostat": foreign.iostat(busy=99),
        "a.vmstat": foreign.vmstat(),
        "b.log": sysbench_log(50, threads=1),
        "b.iostat": foreign.iostat(reads=0, busy=1),
        "b.vmstat": foreign.vmstat(user=0).replace(" 0  5 95", " 1  0 99"),
    }
    campaign, _, _ = foreign.import_files(tmp_path, files, engine=["mysql-8.4.8"], tier=["2G"], dataset_size="24G")
    light, heavy = (diagnose(campaign, cell) for cell in campaign.cells)
    costs = heavy.costs
    assert (costs.host_cpu_ms_per_tx, costs.context_switches_per_tx, costs.disk_reads_per_tx) == (20, 30, 1)
    assert (costs.server_cpu_ms_per_tx, heavy.bottleneck, heavy.flags) == (None, "disk", [])
    assert (light.costs.host_cpu_ms_per_tx, light.flag_kinds) == (None, ["no-disk-reads"])
