"""The command line. Each command is a function in a module of its own, imported only when it is called."""

import atexit
import gc
import re
import sys
from pathlib import Path

from innobench.cli import signals, streams
from innobench.util.errors import Exit, InnobenchError
from innobench.util.text import printable


def _fail(message: str, code: int) -> None:
    print(message, file=sys.stderr)
    sys.exit(code)


def main() -> None:
    from innobench.cli.app import app

    streams.install()
    # Python's last search for garbage takes a tenth of a second once numpy is loaded, and frees nothing that matters.
    atexit.register(gc.freeze)
    signals.install()
    try:
        try:
            app(prog_name="innobench")
        finally:
            sys.stdout.flush()
    except InnobenchError as error:
        _fail(f"error: {error}", error.exit_code)
    except KeyboardInterrupt:
        _fail("interrupted", Exit.INTERRUPTED)
    except (ValueError, RuntimeError) as error:
        if not re.search("surrogates not allowed|string_unicode", str(error)):
            raise
        odd = [printable(word) for word in (*sys.argv[1:], str(Path.cwd())) if re.search("[\udc80-\udcff]", word)]
        advice = "It has to be stored or sent as text. Rename it, or reach it through a link with a plain name."
        _fail(f"error: {next(iter(odd), 'a path')} is not valid UTF-8\n  {advice}", Exit.BAD_INPUT)
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        advice = "Check the path, its permissions and the free space."
        _fail(f"error: {subject}{error.strerror or error}\n  {advice}", Exit.BAD_INPUT)
