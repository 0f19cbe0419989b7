import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from innobench.load.sql import Endpoint
from innobench.server.remote import calls, path
from innobench.server.remote.caller import Proxy, forwarded
from innobench.server.remote.channel import GREETING, link_timeout
from innobench.server.remote.ssh_caller import LinkLost, SshCaller
from innobench.util.errors import HostError, InputError, RunFault
from support import toy_agent
from support.polling import eventually
from support.toy_agent import Toy

ENDPOINT = Endpoint(user="ünï", password='a"b\n')


class RemoteToy(Proxy):
    pid, echo, fail, sleep = map(forwarded, (Toy.pid, Toy.echo, Toy.fail, Toy.sleep))


def agent(cleaned, timeout):
    return [sys.executable, toy_agent.__file__, str(cleaned), str(timeout)]


@pytest.fixture
def link(tmp_path):
    clients = []

    def start(timeout=120, beats_for=None):
        clients.append(SshCaller(agent(tmp_path / "cleaned", beats_for or timeout), "db1", timeout, print))
        return clients[-1], RemoteToy(clients[-1], "toy")

    yield start
    for client in clients:
        client.close()


def test_calls_results_and_errors_cross_a_chatty_link(link, tmp_path, capsys):
    client, toy = link()
    assert toy.pid() != os.getpid()
    assert capsys.readouterr().out == "db1: a word for the user\n"
    files = {"binary": bytes(range(256)) * 4096, "empty": b""}
    assert toy.echo(ENDPOINT, files, place=tmp_path) == (ENDPOINT, files, tmp_path)
    for how, kind, words in [
        ("fault", RunFault, r"the server died \(on db1\)\n  signal 9"),
        ("input", InputError, "no such option"),
        ("disk", HostError, "No space left"),
        ("bug", HostError, "KeyError"),
    ]:
        with pytest.raises(kind, match=words):
            toy.fail(how)
    assert not (tmp_path / "cleaned").exists()
    client.close()
    assert (tmp_path / "cleaned").exists()


@given(st.dictionaries(st.text(), st.binary()))
def test_any_files_survive_the_encoding(files):
    reply = calls.answer(Toy(), calls.request("toy", Toy.echo, ENDPOINT, files))
    assert calls.result(Toy.echo, reply, "db1") == (ENDPOINT, files, None)


def test_private_methods_cannot_be_called():
    assert "KeyError" in calls.answer(Toy(), {"method": "_private", "arguments": {}})["lines"][0]


def test_an_agent_that_hears_nothing_leaves_a_long_call_and_cleans_up(tmp_path):
    request = json.dumps(calls.request("toy", Toy.sleep, 600, tmp_path / "began")).encode()
    with subprocess.Popen(agent(tmp_path / "cleaned", 1), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(GREETING + b"\n" + request + b"\n")
        process.stdin.flush()
        assert process.wait(60) == 0
    assert (tmp_path / "cleaned").exists()


def test_a_silent_agent_interrupts_whatever_the_harness_is_doing(link):
    _, toy = link(timeout=2, beats_for=1)
    with pytest.raises(LinkLost, match="lost the link to db1"):
        os.kill(toy.pid(), signal.SIGSTOP)
        time.sleep(60)
    with pytest.raises(LinkLost, match="stops by itself"):
        toy.pid()


def test_ctrl_c_during_a_call_stays_ctrl_c_and_the_agent_cleans_up(link, tmp_path):
    client, toy = link()

    def press():
        eventually((tmp_path / "began").exists)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        toy.sleep(600, tmp_path / "began")
    signal.signal(signal.SIGINT, usual)
    with pytest.raises(KeyboardInterrupt):
        toy.pid()
    client.close()
    assert (tmp_path / "cleaned").exists()


def test_an_agent_that_cannot_start_is_quoted():
    client = None
    with pytest.raises(LinkLost, match="no such program"):
        client = SshCaller([sys.executable, "-c", "input(); raise SystemExit('no such program')"], "db1", 60, print)
        RemoteToy(client, "toy").pid()
    client.close()


@pytest.mark.parametrize("value", ["soon", "0", "2h"])
def test_a_bad_link_timeout_is_refused(monkeypatch, value):
    monkeypatch.setenv("INNOBENCH_LINK_TIMEOUT", value)
    with pytest.raises(InputError, match="INNOBENCH_LINK_TIMEOUT"):
        link_timeout()


@given(
    offset=st.floats(-3600, 3600),
    delays=st.lists(st.tuples(st.floats(1e-5, 1), st.floats(1e-5, 1)), min_size=1, max_size=20),
)
def test_the_clock_offset_errs_by_at_most_half_the_quickest_round_trip(offset, delays):
    exchanges = [path.Exchange(n, n + out + offset, out + back) for n, (out, back) in enumerate(delays)]
    round_trip_ms, offset_ms = path.timing(exchanges)
    trips = [each.round_trip * 1000 for each in exchanges]
    assert abs(offset_ms - offset * 1000) <= min(trips) / 2 + 1e-6
    assert min(trips) - 1e-6 <= round_trip_ms <= max(trips) + 1e-6


def test_the_echo_answers_only_its_own_client():
    echo = path.Echo("127.0.0.1")
    with pytest.raises(HostError, match="sysbench would not reach the server"):
        path.measure(["127.0.0.1"], echo.port, "0" * len(echo.token))
    assert echo.peer is None
    address, exchanges = path.measure(["127.0.0.1"], echo.port, echo.token)
    assert address == echo.peer == "127.0.0.1"
    assert all(each.sent <= each.answered for each in exchanges)


def test_the_server_never_listens_everywhere():
    with pytest.raises(InputError, match="every address"):
        path.Echo("0.0.0.0")
