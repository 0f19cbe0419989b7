"""The settings that a server's files show, and in which of them two servers differ."""

from collections.abc import Mapping

from innobench.jobs.importer.servers import ServerFiles
from innobench.model.engine import Engine
from innobench.results.reader import parse_table
from innobench.settings.option_file import read_file
from innobench.settings.variables import is_incidental, plain_value

_BUILD = ("version", "version_comment")


def settings_of(server: ServerFiles, engine: Engine) -> dict[str, dict[str, str]]:
    """The values in each file that the server has, with the more reliable file last."""
    found = {}
    if "my.cnf" in server.files:
        options = read_file(server.files["my.cnf"], engine)
        found["my.cnf"] = {option.name: "ON" if option.value is None else option.value for option in options}
    if "variables.txt" in server.files:
        found["variables.txt"] = parse_table(server.files["variables.txt"])
    return {
        file: {
            name: plain_value(value)
            for name, value in values.items()
            if name in _BUILD or not is_incidental(name, value)
        }
        for file, values in found.items()
    }


def differing_settings(first: Mapping[str, dict[str, str]], second: Mapping[str, dict[str, str]]) -> set[str]:
    """A list of variables may be filtered, so only those in both count. A line that one my.cnf lacks does count."""
    if "variables.txt" in first and "variables.txt" in second:
        other = second["variables.txt"]
        return {name for name, value in first["variables.txt"].items() if other.get(name, value) != value}
    if "my.cnf" in first and "my.cnf" in second:
        return {name for name, _ in first["my.cnf"].items() ^ second["my.cnf"].items()}
    return set()
