"""A reader that has gone away changes no exit code."""

import os
import subprocess

import pytest

from support.command import command
from support.synthetic import write_campaign


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    figures = {"mysql-8.4.0": {4: [1000, 1001, 1002]}, "mysql-8.4.2": {4: [900, 901, 902]}}
    return write_campaign(tmp_path_factory.mktemp("campaign"), figures).root


@pytest.mark.parametrize("closed", ["pipe", "terminal"])
@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("export {}", 0),
        ("export {} --table samples --format json", 0),
        ("compare {} --fail-if-slower 20%", 0),
        ("compare {} --fail-if-slower 5%", 1),
        ("verify {}", 0),
        ("verify {}/cells", 2),
        ("--help", 0),
    ],
)
def test_a_command_exits_as_if_it_had_been_read(root, closed, words, code):
    reader, writer = os.pipe() if closed == "pipe" else os.openpty()
    os.close(reader)
    done = subprocess.run([*command(), *words.format(root).split()], stdout=writer, stderr=writer, check=False)
    os.close(writer)
    assert done.returncode == code


def test_output_that_cannot_be_stored_is_still_an_error(root):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run([*command(), "compare", root], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.splitlines()[0]) == (2, "error: No space left on device")
