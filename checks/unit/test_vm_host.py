"""The host's side of a virtual machine, as far as it needs no guest."""

import socket
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench import catalogue
from innobench.server.host.machine import Machine
from innobench.server.host.topology import Cpu
from innobench.server.vm import kvm, processors, qemu
from innobench.server.vm.relay import Relay
from innobench.util.errors import HostError


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("vmx", "modprobe kvm_intel"),
        ("svm hypervisor", "modprobe kvm_amd"),
        ("hypervisor", "nested"),
        ("sse", "firmware"),
    ],
)
def test_the_advice_fits_the_reason_why_there_is_no_kvm(flags, advice, tmp_path, monkeypatch):
    monkeypatch.delenv("INNOBENCH_NO_KVM", raising=False)
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/cpuinfo").write_text(f"flags\t: fpu {flags}\n")
    obstacle = kvm.lack(Machine(tmp_path, root=tmp_path))
    assert advice in obstacle.advice + obstacle.command


@pytest.mark.parametrize(
    ("printed", "booted"), [(qemu.BOOTED, True), ("KVM internal error. Suberror: 1", False), ("", False)]
)
def test_only_a_guest_that_says_so_has_booted(printed, booted):
    """QEMU goes on after a fault of KVM."""
    script = f"import time; print({printed!r}, flush=True); time.sleep({600 if printed else 0})"
    assert kvm.boots(catalogue.load(), [sys.executable, "-c", script])[0] is booted


@given(st.integers(1, 3), st.integers(1, 8), st.sampled_from([1, 2, 4]), st.data())
def test_cpus_in_a_row_that_the_guest_takes_for_one_core_are_one_core(nodes, cores, threads, data):
    total = nodes * cores
    topology = [Cpu(number, number % total, number % total // cores) for number in range(total * threads)]
    wanted = data.draw(st.integers(1, len(topology)))
    numbers, in_a_row = processors.among(topology, wanted)
    assert len(set(numbers)) == wanted and not wanted % in_a_row
    assert all(
        len({number % total for number in numbers[at : at + in_a_row]}) == 1 for at in range(0, wanted, in_a_row)
    )
    assert len({topology[number].node for number in numbers}) == -(-wanted // (cores * threads))
    with pytest.raises(HostError, match="--vm-cpus"):
        processors.among(topology, len(topology) + 1)


def test_the_relay_passes_on_both_ways_and_the_end():
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        closing(Relay(server.getsockname()[1], "127.0.0.1")) as relay,
        socket.create_connection(("127.0.0.1", relay.port), timeout=60) as client,
    ):
        with server.accept()[0] as inside:
            client.sendall(b"question")
            inside.sendall(inside.recv(8, socket.MSG_WAITALL) + b"?")
        assert client.makefile("rb").read() == b"question?"
