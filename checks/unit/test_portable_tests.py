"""The tests that start servers must also pass on nixpkgs, whose servers are other releases from another origin.

This reads their text. `scripts/nix-mirror run .#other-versions` runs them on other releases.
"""

import ast
import json
import re
from pathlib import Path

import pytest

CHECKS = Path(__file__).parents[1]
LOCKS = [json.loads(path.read_text()) for path in (CHECKS.parent / "modules/mirror/locks/engines").iterdir()]
RELEASES = [lock["version"] for lock in LOCKS if lock["version"].startswith(("10.11.", "8.4."))]


def spellings(release):
    """As text, in a regular expression, as a tuple, and as the number in a versioned comment."""
    parts = release.split(".")
    number = "{}{:0>2}{:0>2}".format(*parts)
    separated = r"(?:\\*\.|\[\.\]|, )".join(parts)
    return rf"(?<![\d.])(?:{separated}|{number})(?!\d)"


MIRROR_ONLY = re.compile("|".join([*map(spellings, RELEASES), "conda-forge", "'conda'", "'debian'", r"\+deb\d+u"]))


def mirror_facts(source):
    return MIRROR_ONLY.findall(ast.unparse(ast.parse(source)))


def test_no_test_of_a_real_server_names_a_release_or_origin_of_the_mirror_set():
    helpers = [path for path in CHECKS.glob("support/*.py") if "support.servers" in path.read_text()]
    paths = [*CHECKS.glob("real/*.py"), *helpers, CHECKS / "support/servers.py", CHECKS / "conftest.py"]
    found = {path.name: facts for path in paths if (facts := mirror_facts(path.read_text()))}
    assert not found, "Ask the catalogue: catalogue.load().resolve('mysql-8.4'). In made-up data, use another release."


@pytest.mark.parametrize("release", RELEASES)
def test_each_way_to_name_a_release_is_found_and_a_series_is_allowed(release):
    parts = release.split(".")
    for source in (
        f'error.split("mysql-{release} ", 1)',
        f're.search(r"{re.escape(release)}", error)',
        f'f"{{family}}-{release}"',
        f"engine.release == ({','.join(parts)})",
        'engine.origin == "debian"',
    ):
        assert mirror_facts(source), source
    assert not mirror_facts(f'server("mysql-{parts[0]}.{parts[1]}"), "{release}1"  # such as {release}')
