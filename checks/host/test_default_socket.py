"""No client that innobench runs ever tries the host's default socket or port.

Each test runs in a mount and a network namespace of its own, where decoys listen in all those places.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from innobench import catalogue
from support.command import command, innobench
from support.plans import brief_suite

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="namespaces need root")


def among_decoys(*words, env=None):
    innobench("engines", "build", "mariadb-10.11")  # no mirror can be reached from in there
    inside = ["unshare", "--mount", "--net", sys.executable, Path(__file__).parents[1] / "support/decoys.py"]
    done = subprocess.run([*inside, *words], capture_output=True, text=True, env={**os.environ, **(env or {})})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_decoys_notice_a_client_with_no_address():
    said = among_decoys("sh", "-c", f"{catalogue.load().tool('mysql')} --no-defaults; true")
    assert "decoys reached: /" in said


def test_a_campaign_under_umask_000_has_its_summary_and_reaches_no_decoy(scratch):
    out = scratch / "among-decoys"
    suite = brief_suite(scratch)
    assert "decoys reached: none" in among_decoys(*command(), "run", *suite, "--out", out)
    [summary] = out.glob("starts/*/pt-mysql-summary.txt")
    assert "10.11" in summary.read_text()


def test_the_shell_takes_no_address_from_the_environment():
    shell = [*command(), "shell", "mariadb-10.11", "--size", "smoke", "-e", "SELECT 6 * 7"]
    said = among_decoys(*shell, env={"MYSQL_HOST": "127.0.0.1", "MYSQL_TCP_PORT": "3306"})
    assert "42" in said and "decoys reached: none" in said
