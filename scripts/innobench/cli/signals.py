"""Requests to stop, which all get the same orderly ending as Ctrl-C."""

import os
import signal
import sys
import threading

_AGAIN_SECONDS = 0.02


def _repeat_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an error that is raised while it frees an object, and the campaign would go on."""
    if lost.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(lost)
        return
    timer = threading.Timer(_AGAIN_SECONDS, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT))
    timer.daemon = True
    timer.start()


def install() -> None:
    """Closing a terminal loses no campaign."""
    if any(map(os.isatty, range(3))):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for request in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(request) != signal.SIG_IGN:
            signal.signal(request, signal.default_int_handler)
    sys.unraisablehook = _repeat_lost_interrupt
