"""Work that is done in a child process."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from innobench.util.errors import HostError, InputError
from innobench.util.forking import call_in_child

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


def test_a_result_of_any_size_comes_back_and_the_child_is_gone():
    pid, data = call_in_child(lambda: (os.getpid(), bytes(2**22)))
    assert len(data) == 2**22
    assert not psutil.pid_exists(pid)


def test_an_error_comes_back_whole():
    def refuse():
        raise InputError("the cause", "the fix", engine="mysql-8.4")

    with pytest.raises(InputError) as raised:
        call_in_child(refuse)
    assert (raised.value.cause, raised.value.details, raised.value.engine) == ("the cause", ["the fix"], "mysql-8.4")


def test_a_child_that_is_killed_is_an_error():
    with pytest.raises(HostError, match="without an answer"):
        call_in_child(lambda: os.kill(os.getpid(), signal.SIGKILL))


def test_what_the_child_imports_stays_out_of_the_parent():
    code = (
        "import sys; from innobench.util.forking import call_in_child;"
        "print(call_in_child(lambda: __import__('wave').__name__), 'wave' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "wave False\n"
