import threading

from innobench.util.pauses import PauseWatch


def test_a_closed_watch_leaves_no_thread():
    before = set(threading.enumerate())
    watch = PauseWatch(1)
    (thread,) = set(threading.enumerate()) - before
    watch.close()
    assert not thread.is_alive()
