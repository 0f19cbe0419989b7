# What `nix flake check` builds. Each check is a derivation of its own, so that they run side by side.
{ pkgs, system, catalogue, project, python, tools, innobench }:
let
  check =
    name: attributes: command:
    pkgs.runCommand "innobench-${name}" attributes ''
      cp -r --no-preserve=ownership ${project} source && chmod -R u+w source && cd source
      export HOME=$TMPDIR PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1
      ${command} 2>&1 | tee $out
    '';

  tests =
    name: attributes: files:
    check name (
      {
        nativeBuildInputs = [ innobench python.forTesting ];
        PYTHONPATH = "${innobench}/lib";
        INNOBENCH_CATALOGUE = "${innobench}/share/innobench/catalogue.json";
        INNOBENCH_SUITES = "${project}/suites";
      }
      // attributes
    ) "python -m pytest -q --durations=5 ${files}";

  # The unit tests that read the catalogue, on the pins of nixos-25.11. The built program would bring its own.
  onNixpkgsPins = tests "unit-nixpkgs-pins" {
    nativeBuildInputs = [ python.forTesting ];
    INNOBENCH_CATALOGUE = import ./nixpkgs-pins.nix { inherit pkgs system innobench tools; } {
      mariadb_106 = "10.6.23";
      mariadb_1011 = "10.11.14";
      mariadb_114 = "11.4.8";
      mariadb_118 = "11.8.3";
      mysql80 = "8.0.46";
      mysql84 = "8.4.7";
      percona-server_8_0 = "8.0.43-34";
      percona-server_8_4 = "8.4.6-6";
    };
  } "$(grep -lE 'catalogue|support.(plans|shards)' checks/unit/*.py)";
in
{
  unit = tests "unit" { } "checks/unit";
  real = tests "real" (import ../modules/sandbox.nix {
    inherit pkgs catalogue innobench;
    engines = catalogue.defaults;
  }) "checks/real";
  stock = import ./stock.nix { inherit pkgs catalogue python tools innobench; };
  ruff = check "ruff" { nativeBuildInputs = [ pkgs.ruff ]; } "{ ruff check && ruff format --check; }";
  mypy = check "mypy" { nativeBuildInputs = [ python.forTyping ]; } "python -m mypy --cache-dir=/dev/null";
  shellcheck = check "shellcheck" {
    nativeBuildInputs = [ pkgs.shellcheck ];
  } "find . -name '*.sh' -exec shellcheck --external-sources scripts/nix-mirror .ci/run {} +";
}
// (if pkgs ? mirror then { unit-nixpkgs-pins = onNixpkgsPins; } else { })
