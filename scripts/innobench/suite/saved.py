"""A resolved suite as a file that another innobench process runs under the same name and size."""

import json
import re
from pathlib import Path

from innobench.model.stored import StoredSuite
from innobench.util.files import write_whole
from innobench.util.text import slug


def save_suite(folder: Path, name: str, size: str, suite: StoredSuite) -> list[str]:
    """Returns the arguments that choose it. Its files are to lie in `folder`/inputs."""
    # A campaign takes its name from the file, but the name may be a stranger's.
    stem = name if re.fullmatch(r"\w[\w .+-]{0,59}", name) else slug(name)
    path = folder.absolute() / f"{stem}.json"
    write_whole(path, json.dumps({**suite.document(), "sizes": {size: {}} if size else {}}, indent=1) + "\n")
    return [str(path), *([f"--size={size}"] if size else [])]
