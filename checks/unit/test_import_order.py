"""Data flows one way, and so do imports."""

import ast
import subprocess
import sys
from functools import cache
from pathlib import Path

import innobench

PACKAGE = Path(innobench.__file__).parent
BUILDS_ON = {
    # Foundations
    "util": set(),
    "sqltext": {"util"},
    "privacy": {"sqltext"},
    "model": {"privacy"},
    "stats": {"util"},
    "catalogue": {"model"},
    "settings": {"results"},
    # Machinery
    "results": {"model"},
    "load": {"results", "catalogue"},
    "suite": {"settings", "load"},
    "plan": {"suite", "stats"},
    "server": {"plan"},
    "analysis": {"settings", "load", "stats"},
    "campaign": {"server", "analysis"},
    "report": {"analysis"},
    # Jobs
    "jobs.upgrade": {"campaign", "report"},
    "jobs.report": {"jobs.upgrade"},
    "jobs.export": {"jobs.upgrade"},
    "jobs.run": {"jobs.report"},
    "jobs.bisect": {"jobs.run"},
    "jobs.tune": {"jobs.run"},
    "jobs.screen": {"jobs.run"},
    "jobs.history": {"report"},
    "jobs.importer": {"settings"},
    "jobs.cluster": {"campaign"},
    "jobs.reproduce": {"jobs.cluster", "jobs.report"},
    "jobs.overhead": {"campaign"},
    "api": {"jobs.export"},
}
HEAVY = {"numpy", "pandas", "scipy", "plotly", "matplotlib"}


@cache
def allowed(folder):
    return {"__version__", folder}.union(*map(allowed, BUILDS_ON[folder]))


def folder_of(parts):
    return ".".join(parts[: 2 if parts[0] == "jobs" else 1])


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_text())):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{name}" for name in names]
        yield from (folder_of(name.split(".")[1:]) for name in names if name.startswith("innobench."))


def loaded_by(*modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split())


def test_imports_go_one_way():
    """Commands stand above all else, so they may import anything, and nothing else may import the command line."""
    breaches = []
    for path in PACKAGE.rglob("*.py"):
        folder = folder_of(path.relative_to(PACKAGE).with_suffix("").parts)
        if folder not in ("cli", "__init__", "__main__", "jobs.__init__") and not path.stem.endswith("command"):
            assert folder in BUILDS_ON, f"give {folder} its place in the table"
            breaches += [f"{path} imports {other}" for other in set(imported_folders(path)) - allowed(folder)]
    assert not breaches


def test_the_process_that_measures_loads_no_heavy_library():
    loaded = loaded_by("innobench.jobs.run.command", "innobench.jobs.upgrade.command", "innobench.util.status_line")
    assert {"innobench.campaign.repeats", "innobench.server.remote.remote_host"} <= loaded
    assert not HEAVY & loaded


def test_searches_and_reports_do_without_pandas():
    searches = "innobench.jobs.bisect.campaigns", "innobench.jobs.bisect.search", "innobench.jobs.tune.tuning"
    assert "pandas" not in loaded_by(*searches, "innobench.jobs.run.finished", "innobench.report.compose")


def test_no_module_is_reached_behind_the_back_of_this_check():
    assert not [path for path in PACKAGE.rglob("*.py") if "sys.executable" in path.read_text()]
