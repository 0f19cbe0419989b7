"""Running the commands of a guide as they are written, but for a size that takes seconds."""

import os
import re
import subprocess

from support.reference import DOCS


def follow(page, folder, smaller, *, env=None, verdicts=(0,)):
    """Returns all that the commands print. Only `compare`, `history` and `upgrade` may exit with one of `verdicts`."""
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, content in re.findall(r"`(\w+\.toml)`[^`]*(?:`[^`]+`[^`]*)*```toml\n(.*?)```", text, re.S):
        (folder / name).write_text(content)
    lines = [line for block in re.findall(r"```sh\n(.*?)```", text, re.S) for line in block.splitlines()]
    printed = ""
    for line in lines:
        line = line.replace("--size full", smaller) if line.startswith(("innobench run", "innobench upgrade")) else line
        done = subprocess.run(
            ["sh", "-c", line],
            cwd=folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            check=False,
        )
        judges = line.startswith(("innobench compare", "innobench history", "innobench upgrade"))
        allowed = verdicts if judges else (0,)
        assert done.returncode in allowed, f"{line}\n{done.stdout}\n{done.stderr}"
        printed += done.stdout
    return printed
