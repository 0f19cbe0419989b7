"""CPU splits, on made-up topologies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.server.host.cpus import split
from innobench.server.host.topology import Cpu, read_topology
from innobench.util.cpu_lists import format_list, parse_list
from innobench.util.errors import HostError, InnobenchError, InputError


def machine(nodes, cores_per_node, threads=2, interleaved=False):
    """Numbered as Linux does on x86: first threads of all cores, then their siblings."""
    cores = nodes * cores_per_node
    return [
        Cpu(core + thread * cores, core, core % nodes if interleaved else core // cores_per_node)
        for thread in range(threads)
        for core in range(cores)
    ]


@pytest.mark.parametrize(
    ("topology", "server", "client", "expected"),
    [
        (machine(1, 16, 1), "12 cores", "4 cores", ("0-11", "12-15")),
        (machine(1, 8), "auto", None, ("0-5,8-13", "6-7,14-15")),
        (machine(1, 2, 1), "3/4", "1/4", ("0", "1")),
        (machine(1, 2, 1), "75%", "REST", ("0", "1")),
        (machine(1, 1), "auto", "auto", ("", "")),
        (machine(1, 4), None, "1 core", ("", "0,4")),
        (machine(1, 4), "rest", "1 Core", ("1-3,5-7", "0,4")),
        (machine(1, 4), "0", "rest", ("0", "1-3,5-7")),
        (machine(1, 4), " 0 - 1, 4 ", "2,3", ("0-1,4", "2-3")),
        (machine(2, 4, 1, interleaved=True), "1/2", "rest", ("0,2,4,6", "1,3,5,7")),
        (machine(2, 8, 1), "6 cores", "4 cores", ("0-5", "8-11")),
        (machine(4, 4, 1), "auto", "rest", ("0-11", "12-15")),
        (machine(1, 4), None, None, ("", "")),
    ],
)
def test_split(topology, server, client, expected):
    assert tuple(map(format_list, split(topology, server, client))) == expected


@pytest.mark.parametrize(
    ("server", "client", "error", "words"),
    [
        ("0-11", None, HostError, "CPU 8-11"),
        ("4 cores", "rest", HostError, "client_cpus needs 1 whole core"),
        ("12 cores", None, HostError, "offers 4 cores"),
        ("0-2", "2-3", InputError, "both name CPU 2"),
        ("rest", "rest", InputError, "both"),
        ("3/4", "1/2", InputError, "add up"),
        ("5/0", None, InputError, "share"),
        (None, "3-1", InputError, "client_cpus"),
        ("0;1", None, InputError, "not a list"),
    ],
)
def test_refusals(server, client, error, words):
    with pytest.raises(error, match=words):
        split(machine(1, 4), server, client)


topologies = st.builds(machine, st.integers(1, 4), st.integers(2, 12), st.sampled_from([1, 2, 4]), st.booleans())


@given(topologies, st.integers(1, 99), st.booleans())
def test_shares_never_split_a_core_nor_span_more_nodes_than_they_need(topology, percent, rest):
    server, client = split(topology, f"{percent}%", "rest" if rest else f"{100 - percent}%")
    ours, theirs = ([cpu for cpu in topology if cpu.number in side] for side in (server, client))
    assert ours and theirs
    assert not {cpu.core for cpu in ours} & {cpu.core for cpu in theirs}
    assert server == [cpu.number for cpu in topology if cpu.core in {own.core for own in ours}]
    node_size = sum(cpu.node == 0 for cpu in topology)
    assert len({cpu.node for cpu in ours}) == -(-len(ours) // node_size)


@given(*[st.text("0123456789-,/% coresaut", max_size=8)] * 2)
def test_any_text_gives_disjoint_sets_or_a_message(server, client):
    try:
        first, second = split(machine(2, 4), server, client)
    except InnobenchError as error:
        assert "_cpus" in error.cause
    else:
        assert not set(first) & set(second)


@given(st.sets(st.integers(0, 300), min_size=1))
def test_lists_round_trip(numbers):
    assert parse_list(format_list(numbers)) == sorted(numbers)


def test_topology_is_read_for_allowed_cpus_only(tmp_path):
    files = {f"cpu/cpu{cpu}/topology/thread_siblings_list": f"{cpu % 2},{cpu % 2 + 2}\n" for cpu in range(4)}
    files |= {"node/node0/cpulist": "0,2\n", "node/node1/cpulist": "1,3\n", "node/node2/cpulist": "\n"}
    for name, text in files.items():
        (path := tmp_path / "sys/devices/system" / name).parent.mkdir(parents=True)
        path.write_text(text)
    assert read_topology(tmp_path, {1, 2, 3}) == [Cpu(1, 1, 1), Cpu(2, 0, 0), Cpu(3, 1, 1)]
    assert read_topology(tmp_path / "no-sys", {0, 1}) == [Cpu(0, 0), Cpu(1, 1)]
