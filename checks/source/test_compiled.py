"""Servers that Nix compiles. This takes about an hour on two cores, so it runs only when this folder is named."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from innobench import catalogue
from innobench.analysis import differences
from innobench.analysis.profiles import CpuChange, read_profile
from innobench.catalogue import store
from innobench.results.reader import open_campaign
from support.command import innobench
from support.foreign import write_files

RELEASE = "MYSQL_VERSION_MAJOR=11\nMYSQL_VERSION_MINOR=4\nMYSQL_VERSION_PATCH=0\nSERVER_MATURITY=stable\n"
DISPATCH = "dispatch_command_return dispatch_command("
KNOWN_WORK = """
extern "C" __attribute__((noinline)) void known_work()
{
  for (volatile int turn= 0; turn < 40000; turn= turn + 1) {}
}
"""


@pytest.fixture(scope="module")
def known():
    return catalogue.load()


@pytest.fixture(scope="module")
def base(known, cache):
    return known.build(known.resolve("mariadb-10.11.18", builds="source"), cache / "roots")


@pytest.fixture(scope="module")
def patched(base, scratch):
    """The commit of a repository that holds the base's source and the patch, added as `patched`."""
    [archive] = (path for path in store.query("references", _recipe(base)) if re.search(r"mariadb.*\.tar\.gz", path))
    with tarfile.open(store.realise(archive, scratch / "archive")[0]) as members:
        members.extractall(scratch / "source", filter="data")
    [tree] = (scratch / "source").iterdir()
    before, found, after = (file := tree / "sql/sql_parse.cc").read_text().partition(DISPATCH)
    assert found
    file.write_text(before + KNOWN_WORK + found + after.replace("{", "{ known_work();", 1))

    def git(*arguments):
        author = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "core.autocrlf=false"]
        return subprocess.run(["git", *author, *arguments], cwd=tree, check=True, capture_output=True, text=True).stdout

    for command in ("init", "add --all --force", "commit --message=patch"):
        git(*command.split())
    innobench("engines", "add", tree, "--rev", "HEAD", "--name", "patched", timeout=None)
    return git("rev-parse", "HEAD").strip()


def _recipe(build):
    return store.query("deriver", build.basedir)[0]


def _until(known, engine, pattern):
    """Begin to build an engine, and stop at the first line of its log that has the pattern."""
    command = [*known.runner.command(), "build", "-L", "--no-link", known.runner.installable(f'engines."{engine}"')]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as nix:
        seen = []
        for line in nix.stderr:
            seen.append(line)
            if re.search(pattern, line):
                nix.terminate()
                break
    return "".join(seen)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("add_executable(mariadbd main.cc)", r"it does not compile: main\.cc:2:\d+: error: .undeclared"),
        ('message(FATAL_ERROR "a part is missing")', "it does not configure: CMake Error .* a part is missing"),
    ],
)
def test_a_failed_build_shows_the_first_error_and_where_its_log_is(tmp_path, body, cause):
    files = {
        "VERSION": RELEASE,
        "CMakeLists.txt": f"cmake_minimum_required(VERSION 3.20)\nproject(server CXX)\n{body}\n",
        "main.cc": "int main() {\n  undeclared();\n" + "".join(f"  later{n}();\n" for n in range(20)) + "}\n",
    }
    with tarfile.open(tmp_path / "source.tar.gz", "w:gz") as archive:
        archive.add(write_files(tmp_path / "tree", files), "server-11.4.0")
    for source in ("tree", "source.tar.gz"):
        said = innobench("engines", "add", tmp_path / source, expect=2).stderr
        assert re.search(cause, said), said
        _, *arguments = re.search("The whole log: (.*)", said)[1].split()
        assert "CXX compiler identification" in store.call([store.program("nix-store"), *arguments])


def test_mysql_configures_and_begins_to_compile(known):
    log = _until(known, "mysql-9.7.2", "Building CXX object")
    assert re.search(r"(?s)Looking for io_\w+ in aio - found.*Configuring done.*Building CXX object", log), log[-3000:]


def test_the_build_has_native_aio_and_records_how_it_was_made(base):
    assert base.facts["aio"] == "libaio,io_uring"
    assert base.facts["compiler"].startswith("GCC ")
    assert "-DBUILD_CONFIG=mysql_release" in base.facts["cmake"]
    assert "-O2" in base.facts["flags"].split()
    assert not re.search("-m(arch|tune|cpu)=", base.facts["flags"])
    assert not [path for path in base.closure.requisites if re.search("toolchain|cmake|gcc-wrapper", path)]


def test_the_compiled_server_passes_the_real_checks(known, base):
    """It is handed over under the name of the engine that those checks ask for."""
    handed = {"INNOBENCH_BUILT": json.dumps({known.resolve("mariadb-10.11").id: base.closure.path})}
    [used] = json.loads(innobench("engines", "build", "mariadb-10.11", env=handed).stdout)
    assert used["server"] == str(base.server)
    command = [sys.executable, "-m", "pytest", "-q", "-n", "2", "--dist=loadfile", Path(__file__).parents[1] / "real"]
    done = subprocess.run(command, env={**os.environ, **handed}, capture_output=True, text=True, check=False)
    print(done.stdout[-3000:])
    assert done.returncode == 0


def test_a_patch_that_adds_work_fails_the_gate(base, patched, tmp_path):
    innobench("run", "gate", "--size", "smoke", "--engines", f"{base.engine.id},patched", "--out", tmp_path / "gate")
    said = innobench("compare", tmp_path / "gate", "--fail-if-slower", "5%", expect=1).stdout
    print(said)
    assert "slower" in said
    assert open_campaign(tmp_path / "gate").manifest.contenders[1].build["revision"] == patched
    assert not json.loads(innobench("audit", tmp_path / "gate", "--json").stdout)["differences"]


def test_the_patch_heads_the_differential_flame_graph(base, patched, tmp_path):
    point = "--size", "smoke", "--tiers", "4/3", "--threads", "4", "--duration", "10s"
    innobench(
        "run", "rw-local", *point, "--profile", "--engines", f"{base.engine.id},patched", "--out", tmp_path / "out"
    )
    campaign = open_campaign(tmp_path / "out")
    profiles = [read_profile(campaign, folder) for folder in (tmp_path / "out/profiles").iterdir()]
    shifts = CpuChange(*sorted(profiles, key=lambda one: "patched" in one.key.contender)).in_functions()
    largest = sorted(shifts, key=lambda name: -abs(shifts[name].change))[:2]
    print({name: shifts[name] for name in largest})
    assert largest[0] == "known_work"


def test_a_second_build_is_the_same_bit_for_bit(known, base):
    again = base.basedir.with_name(f"{base.basedir.name}.check")
    command = [*known.runner.command(), "build", "--rebuild", "--keep-failed", "--no-link"]
    tree = known.runner.installable(f'engines."{base.engine.id}".tree')
    done = subprocess.run([*command, tree], capture_output=True, text=True, check=False)
    assert done.returncode == 0, differences.files(base.basedir, again) if again.exists() else done.stderr
    assert "checking outputs" in done.stderr
