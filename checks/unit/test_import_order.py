"""Data flows one way, and so do imports."""

import ast
import subprocess
import sys
from pathlib import Path

import innobench

PACKAGE = Path(innobench.__file__).parent
BASE = {"__version__", "child", "engine", "errors", "families", "grouping", "locks", "paths", "processes", "sql"}
BASE |= {"pauses", "privacy", "progress", "text", "units", "unpacking"}
BUILDS_ON = {
    "results": {"workloads"},
    "steady": set(),
    "catalogue": set(),
    "queries": set(),
    "workloads": {"queries"},
    "telemetry": {"catalogue"},
    "load": {"results", "catalogue"},
    "settings": {"results"},
    "host": {"results"},
    "suite": {"settings", "workloads", "host"},
    "plan": {"suite", "catalogue", "steady"},
    "differences": {"settings"},
    "server": {"plan", "telemetry"},
    "remote": {"server"},
    "campaign": {"remote", "load", "analysis"},
    "upgrade": {"server", "analysis"},
    "importer": {"settings"},
    "analysis": {"differences", "steady"},
    "report": {"analysis"},
    "history": {"report"},
    "api": {"analysis"},
    # These drive whole campaigns, and then read their results.
    "bisect": {"campaign", "report"},
    "cluster": {"campaign"},
    "reproduce": {"cluster", "report"},
    "overhead": {"campaign"},
}


def allowed(stage):
    return BASE.union({stage}, *(allowed(below) for below in BUILDS_ON.get(stage, ())))


def imported_stages(path):
    for node in ast.walk(ast.parse(path.read_text())):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{name}" for name in names]
        yield from (name.split(".")[1] for name in names if name.startswith("innobench."))


def test_imports_go_one_way():
    breaches = []
    for path in PACKAGE.rglob("*.py"):
        stage = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if stage not in ("cli", "__init__", "__main__"):
            assert stage in BASE or stage in BUILDS_ON, f"give {stage} its place in the table"
            breaches += [f"{path} imports {other}" for other in set(imported_stages(path)) - allowed(stage)]
    assert not breaches


def test_the_process_that_measures_loads_no_heavy_library():
    code = "import sys, innobench.cli.run, innobench.campaign.run, innobench.remote.remote_host; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "innobench.campaign.measuring" in loaded
    assert "innobench.campaign.repeats" in loaded
    assert not {"numpy", "pandas", "scipy", "plotly", "matplotlib"} & set(loaded)


def test_bisect_measures_without_pandas():
    code = "import sys, innobench.bisect.campaigns, innobench.bisect.search; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_module_is_reached_behind_the_back_of_this_check():
    assert not [path for path in PACKAGE.rglob("*.py") if "sys.executable" in path.read_text()]
