"""The options and plugins that one build has."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from innobench.model.contender import Contender
from innobench.server.error_log import server_fault
from innobench.server.launch import Launcher
from innobench.server.process import PATIENCE
from innobench.server.storage import hand_over
from innobench.settings.model import Target
from innobench.settings.option_file import Line
from innobench.settings.options import Option, libraries, normal_name

_NEW_WORDS = {"slave": "replica", "master": "source"}
_OLD_WORDS = {new: old for old, new in _NEW_WORDS.items()}


@dataclass(frozen=True)
class Features:
    """`options` are the names without prefixes such as `skip_`, and `plugins` the files without `.so`."""

    target: Target
    options: Collection[str]
    plugins: Collection[str]


def newer_name(name: str) -> str:
    return "_".join(_NEW_WORDS.get(word, word) for word in name.split("_"))


def older_name(name: str) -> str:
    return "_".join(_OLD_WORDS.get(word, word) for word in name.split("_"))


def features_of(launcher: Launcher, contender: Contender, my_cnf: list[Line], *, is_current: bool) -> Features:
    """`--help` also lists the options of the file's plugins. A candidate gets their successors where it has them."""
    plugins = {path.stem for path in launcher.build.plugin_dir.glob("*.so")}
    named = {name for line in my_cnf if line.option for name in libraries(line.option)}
    # INSTALL PLUGIN usually loads this one, so the file shows only its options.
    if any(line.option and line.option.variable.startswith("group_replication") for line in my_cnf):
        named.add("group_replication")
    named = {newer_name(name) if newer_name(name) in plugins and not is_current else name for name in named}
    loads = [f"--plugin-load-add={name}.so" for name in sorted(named & plugins)]
    (launcher.folder / "data").mkdir()
    hand_over(launcher.folder / "data")
    process = launcher.spawn("", [*loads, "--skip-networking", "--verbose", "--help"])
    try:
        process.wait(PATIENCE)
    finally:
        launcher.end(process)
    if not (listed := re.findall(r"^  (?:-\S, )?--([\w.-]+)", launcher.log, re.MULTILINE)):
        raise server_fault(f"{contender.engine.id} does not list its options", launcher.log)
    return Features(Target(contender), {Option(normal_name(name)).variable for name in listed}, plugins)
