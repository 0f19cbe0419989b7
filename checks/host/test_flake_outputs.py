"""What the flake would do elsewhere: on packages linked as nixpkgs links them, and on macOS."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.flake import copy_of_flake, nix_mirror

# As nixpkgs links it: with a RUNPATH, to a connector of its own. A RUNPATH serves only the libraries named with it.
LINKED_ELSEWHERE = """
  sysbench = runCommand "sysbench" { inherit tools; } ''
    install -D $tools/bin/sysbench $out/bin/sysbench
    install -D $tools/lib/x86_64-linux-gnu/libmariadb.so.3 $out/old/libmariadb.so.3
    ln -s $tools/share $out
    for library in $(LD_TRACE_LOADED_OBJECTS=1 $tools/bin/sysbench | awk '/=>/ && !/ld-linux/ { print $1 }'); do
      patchelf --add-needed $library $out/bin/sysbench
    done
    patchelf --remove-rpath $out/bin/sysbench
    patchelf OPTION --set-rpath $out/old:$tools/lib/x86_64-linux-gnu $out/bin/sysbench
  '';
"""
SHOW_CONNECTOR = 'for line in io.lines("/proc/self/maps") do print(line:match("/%S*libmariadb.so%S*") or "") end'


@pytest.fixture
def flake(tmp_path):
    return copy_of_flake(tmp_path / "flake")


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("tools.nix", "runtimeShell sysbench;", 'runtimeShell; sysbench = pkgs.runCommand "rebuilt" { } "";'),
        ("tools.nix", "= pkgs.mariadb_1011;", '= pkgs.runCommand "rebuilt" { } "";'),
        ("python.nix", '"${pkgs.python3}/', '"${pkgs.runCommand "rebuilt" { } ""}/'),
    ],
)
def test_a_package_that_is_not_stock_fails_the_evaluation(flake, file, old, new):
    change(flake / "modules" / file, old, new)
    message = nix_mirror(flake, "eval", ".#checks.x86_64-linux.stock.drvPath", expect=1).stderr
    assert "the first run would compile it" in message and "-rebuilt.drv" in message


def relink_sysbench(flake, option=""):
    linked = LINKED_ELSEWHERE.replace("OPTION", option)
    change(flake / "modules/mirror/default.nix", "  inherit runCommand;\n", f"  inherit runCommand;\n{linked}")


def test_sysbench_loads_the_servers_connector_in_place_of_its_own(flake, tmp_path):
    relink_sysbench(flake)
    nix_mirror(flake, "build", ".#tools")
    (tmp_path / "show.lua").write_text(SHOW_CONNECTOR)

    def connector(tools):
        shown = subprocess.run([tools / "bin/sysbench", tmp_path / "show.lua"], capture_output=True, check=True, env={})
        [path] = {word for word in shown.stdout.decode().split() if "libmariadb" in word}
        return Path(path)

    stock = (flake / "result/share/sysbench").readlink().parents[1]
    assert connector(stock).parent == stock / "old"
    assert connector(flake / "result") == (flake / "result/lib/connector/libmariadb.so.3").resolve()


def test_a_sysbench_that_keeps_its_own_connector_fails_the_build(flake):
    relink_sysbench(flake, "--force-rpath")
    assert "sysbench does not load" in nix_mirror(flake, "build", ".#tools", expect=1).stderr


@pytest.mark.parametrize("system", ["aarch64-darwin", "x86_64-darwin"])
def test_macos_is_told_that_measuring_needs_linux(flake, tmp_path, system):
    """Nix cannot build for macOS here, so each derivation's own command is run directly."""

    def build(attribute):
        recipe = json.loads(nix_mirror(flake, "eval", "--json", f".#{attribute}.drvAttrs").stdout)
        env = {"message": recipe["message"], "out": os.fspath(tmp_path / "out")}
        return subprocess.run(
            [recipe["builder"], *recipe["args"]], env=env, capture_output=True, text=True, check=False
        )

    assert build(f"packages.{system}.default").returncode == 0
    package = nix_mirror(flake, "eval", "--raw", f".#packages.{system}.default.outPath").stdout
    app = nix_mirror(flake, "eval", "--raw", f".#apps.{system}.bench-rw-local.program").stdout
    assert app == f"{package}/bin/innobench"
    program = subprocess.run([tmp_path / "out/bin/innobench"], capture_output=True, text=True, check=False)
    for done, code in ((program, 2), (build(f"checks.{system}.linux"), 1)):
        assert done.returncode == code
        assert "measuring needs Linux" in done.stderr and "`pip install .`" in done.stderr
