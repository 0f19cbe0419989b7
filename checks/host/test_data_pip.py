"""Reading results works after a plain `pip install .` on the oldest supported Python, with no Nix."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.foreign import iostat, variables, vmstat, write_files
from support.synthetic import sysbench_log

PROJECT = Path(__file__).parents[2]


def run(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, text=True, check=False, timeout=900, **options)
    assert done.returncode == 0, f"{arguments}\n{done.stdout}\n{done.stderr}"
    return done.stdout


@pytest.fixture
def installed(tmp_path):
    """The bin folder of a new virtual environment."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "INNOBENCH", "NIX_PY"))}
    for python in filter(None, [shutil.which("python3.11"), shutil.which("python3.11", path=os.defpath)]):
        if not subprocess.run([python, "-m", "venv", tmp_path / "venv"], env=env, check=False).returncode:
            break
    else:
        pytest.skip("needs python3.11 with its venv module on PATH")
    # pip builds inside the source folder, which may be read-only.
    source = tmp_path / "source"
    for path in [*PROJECT.glob("scripts/innobench/**/*"), *PROJECT.glob("*.*"), PROJECT / "LICENSE"]:
        if path.is_file() and path.suffix != ".pyc":
            write_files(source, {path.relative_to(PROJECT): path.read_bytes()})
    run(tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", ".", cwd=source, env=env)
    shutil.rmtree(source)
    yield tmp_path / "venv/bin"
    shutil.rmtree(tmp_path / "venv")


def test_import_export_report_audit_and_compare(installed, tmp_path):
    files = {}
    for version, tps in (("8.0.45", 100), ("8.4.8", 150)):
        files[f"{version}/variables.txt"] = variables(version)
        for repeat in range(3):
            stem = f"{version}/run{repeat}"
            files |= {f"{stem}.log": sysbench_log(tps + repeat), f"{stem}.iostat": iostat(), f"{stem}.vmstat": vmstat()}
    write_files(tmp_path / "logs", files)
    bare = {"cwd": tmp_path, "env": {"PATH": str(installed), "HOME": str(tmp_path)}}

    run("innobench", "import", "logs", "--out", "campaign", **bare)
    assert run("innobench", "export", "campaign", **bare).count(",ok,") == 6
    run("innobench", "report", "campaign", "--out", "report.html", **bare)
    assert "mysql-8.4.8" in (tmp_path / "report.html").read_text()
    run("innobench", "report", "campaign", "--format", "markdown", "--out", "report.md", **bare)
    assert "![" in (tmp_path / "report.md").read_text()
    assert run("innobench", "audit", "campaign", "--json", **bare).lstrip().startswith("{")
    assert "mysql-8.4.8" in run("innobench", "compare", "campaign", **bare)
    for arguments in (["run", "rw-local"], ["suites"]):
        done = subprocess.run(["innobench", *arguments], capture_output=True, text=True, check=False, **bare)
        assert (done.returncode, "this command needs Nix" in done.stderr) == (2, True)
    script = "from innobench import api; print(api.load('campaign').cells().tps.max())"
    assert run("python", "-c", script, **bare) == "152.0\n"
