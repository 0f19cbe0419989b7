"""Folding perf's stacks."""

from hypothesis import given
from hypothesis import strategies as st

from innobench.server.telemetry.stacks import fold

SAMPLE = """\
connection one
\t  4a21 std::map<int, char>::find(int) const (/store/bin/mysqld)
\t  4b00 [unknown] (/store/bin/mysqld)
\t  4c00 [unknown] (/store/bin/mysqld)
\t  89f4 start_thread (/store/lib/libc.so.6)
\tffffffffffffffff [unknown] ([unknown])

"""


def test_stacks_run_from_the_thread_inwards_and_nameless_frames_merge():
    stack = "connection one;start_thread;[mysqld];std::map<int, char>::find(int) const"
    assert fold((SAMPLE * 2 + "idle\n\n").splitlines()) == {stack: 2}


@given(st.lists(st.text("\t a1;()[]")))
def test_any_output_folds(lines):
    assert sum(fold(lines).values()) <= len(lines)
