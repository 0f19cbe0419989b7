"""A guest that dies, a campaign that is killed, a damaged disk, and what a guest can reach."""

import json
import os
import select
import signal
import socket
import subprocess

import pytest

from innobench import catalogue
from innobench.catalogue.closures import graph_of
from innobench.results.reader import open_campaign
from support import vms
from support.command import command, export, innobench
from support.watching import Watched

PRYING = """
function thread_init()
  connection = sysbench.sql.driver():connect()
  print("host: " .. tostring(os.execute("/bin/nc -w 3 10.0.2.2 PORT </dev/null") == 0))
  print("store: " .. tostring(os.execute("/bin/touch /nix/store/written") == 0))
  print("files: " .. tostring(os.execute("/bin/ls FOLDER") == 0))
  print("shell: " .. tostring(os.execute("/bin/ls /nix/store >/dev/null") == 0))
end
function event() connection:query("SELECT 1") end
"""
GREEDY = """
function thread_init() connection, number = sysbench.sql.driver():connect(), 0 end
function event()
  number = number + 1
  connection:query("SET @v" .. number .. " = SPACE(15000000)")
end
"""


def test_a_guest_that_dies_costs_one_attempt(tmp_path):
    with Watched("run", *vms.vm_suite(tmp_path, duration=10), "--out", out := tmp_path / "out") as run:
        run.until("measuring 1/")
        run.child(vms.QEMU).kill()
        assert run.finish() == 1
    assert "QEMU was ended by signal 9" in run.output
    assert [(cell.status, cell.attempt) for cell in open_campaign(out).cells] == [("ok", 2)]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_campaign_leaves_no_guest_and_continues_without_loading_again(how, tmp_path):
    suite, out = vms.vm_suite(tmp_path, threads=[1, 2], duration=6), tmp_path / "out"
    with Watched("run", *suite, "--out", out) as run:
        run.until("2 threads: measuring 1/")
        run.process.send_signal(how)
        assert run.finish() == (130 if how == signal.SIGINT else -how)
        run.assert_nothing_left()
    said = vms.run(suite, out).stderr
    assert "1 cells are there" in said and "loading" not in said
    assert [row["status"] for row in export(out)] == ["ok"] * 2


def test_a_damaged_disk_is_made_again_and_clean_removes_it(tmp_path, cache):
    vms.run(vms.vm_suite(tmp_path), tmp_path / "first")
    [disk] = cache.glob(f"snapshots/guest-{catalogue.load().kernels['6.12']}-*/disk.img")
    with disk.open("r+b") as file:
        file.write(bytes(4096))
    assert "is damaged" in vms.run(vms.vm_suite(tmp_path), tmp_path / "second").stderr
    innobench("clean")
    assert not disk.parent.exists()


def test_a_guest_that_runs_out_of_memory_says_so(tmp_path):
    (tmp_path / "greedy.lua").write_text(GREEDY)
    suite = vms.vm_suite(tmp_path, workloads=[{"script": "greedy.lua", "prepare": False}], threads=[1], duration=600)
    with Watched("run", *suite, "--vm-memory=1536M", "--out", tmp_path / "out") as run:
        run.until("measuring 1/")
        run.until("will be tried again")
        run.until("--vm-memory")


def without_nix(folder, harness, built):
    """The variables for a user who may read the store, but has no Nix."""
    graph = graph_of([*harness.values(), *(part.closure for part in built.values())])
    (folder / "graph.json").write_text(json.dumps(graph))
    paths = {name: part.closure.path for name, part in built.items()}
    return {"INNOBENCH_GRAPH": str(folder / "graph.json"), "INNOBENCH_BUILT": json.dumps(paths)}


def test_a_guest_needs_no_root_and_reaches_nothing_of_its_host(scratch, cache):
    (home := scratch / "user").mkdir()
    known = catalogue.load()
    engine = known.build(known.resolve("mariadb-10.11"), cache / "roots")
    image = known.build_guest("6.12", cache / "roots")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (home / "pry.lua").write_text(
            PRYING.replace("PORT", str(listener.getsockname()[1])).replace("FOLDER", str(home))
        )
        suite = vms.vm_suite(home, workloads=[{"script": "pry.lua", "prepare": False}], threads=[1])
        env = without_nix(home, known.closures(cache / "roots"), {engine.engine.id: engine, "linux-6.12": image})
        user = [] if os.geteuid() else ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        home.chmod(0o777)
        done = subprocess.run(
            [*user, *command(), "run", *suite, "--out", home / "out"],
            env=os.environ | env | {"INNOBENCH_CACHE": str(home / "cache"), "INNOBENCH_HOST_LOCK": str(home / "lock")},
            capture_output=True,
            text=True,
            cwd=home,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        assert not select.select([listener], [], [], 0)[0]
    [log] = (home / "out").glob("cells/*/sysbench.txt")
    assert {"host: false", "store: false", "files: false", "shell: true"} <= set(log.read_text().splitlines())
