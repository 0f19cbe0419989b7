"""A campaign goes on to its end when nobody watches it any more."""

import os
import subprocess

import pytest

from support.command import command, export, innobench
from support.plans import brief_suite


@pytest.mark.parametrize("closed", ["pipe", "terminal"])
def test_a_run_finishes_its_files_and_its_report(closed, tmp_path):
    out = tmp_path / "out"
    reader, writer = os.pipe() if closed == "pipe" else os.openpty()
    # As its controlling terminal, so that closing it sends SIGHUP.
    session = ["setsid", "--ctty", "--wait"] if closed == "terminal" else []
    arguments = [*session, *command(), "run", *brief_suite(tmp_path, threads=[1, 2]), "--out", out]
    with subprocess.Popen(arguments, stdin=writer, stdout=writer, stderr=writer) as process:
        os.close(writer)
        assert os.read(reader, 1)
        os.close(reader)
    assert process.returncode == 0
    assert [row["status"] for row in export(out)] == ["ok", "ok"]
    assert "Digest" in innobench("verify", out).stderr
    assert (out / "report.html").is_file()
