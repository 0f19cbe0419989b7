"""One name for one thing, and one place for what is known of a family."""

import ast
from pathlib import Path

import pytest

import innobench
from innobench.families import FAMILIES, MARIADB, MYSQL, dialect_of, family_in
from innobench.grouping import grouped

PACKAGE = Path(innobench.__file__).parent
NODES = [(path, node) for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]


def test_no_two_classes_share_a_name():
    classes = grouped((pair for pair in NODES if isinstance(pair[1], ast.ClassDef)), lambda pair: pair[1].name)
    assert {name: [path for path, _ in own] for name, own in classes.items() if len(own) > 1} == {}


def test_no_code_asks_whether_an_engine_is_of_a_named_family():
    def names_a_family(node):
        return any(isinstance(part, ast.Constant) and part.value in FAMILIES for part in ast.walk(node))

    assert {path.name for path, n in NODES if isinstance(n, ast.Compare) and names_a_family(n)} == {"families.py"}


def test_python_and_nix_know_the_same_families():
    assert {path.stem for path in (Path(__file__).parents[2] / "engines/families").iterdir()} == set(FAMILIES)


@pytest.mark.parametrize(
    ("version", "comment", "family", "dialect"),
    [
        ("10.11.16-MariaDB-log", "Source distribution", "mariadb", MARIADB),
        ("8.0.45-36", "Percona Server for MySQL (GPL)", "percona", MYSQL),
        ("8.4.8", "MySQL Community Server - GPL", "mysql", MYSQL),
        ("8.4.2", "conda-forge", None, MYSQL),
    ],
)
def test_a_server_is_known_by_its_banner(version, comment, family, dialect):
    assert (family_in(f"{version} {comment}"), dialect_of(version)) == (family, dialect)
