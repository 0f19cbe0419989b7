# What `nix flake check` builds. Each check is a derivation of its own, so that they run side by side.
{ pkgs, catalogue, source, python, innobench }:
let
  # The sandbox cannot ask Nix, so it is handed the engines, and the NAR hashes of everything in use.
  graph = derivation {
    name = "innobench-graph.json";
    inherit (innobench) system;
    __structuredAttrs = true;
    exportReferencesGraph.paths = catalogue.defaults ++ [ innobench ];
    builder = pkgs.runtimeShell;
    args = [ "-c" "${pkgs.jq}/bin/jq .paths .attrs.json >${placeholder "out"}" ];
  };

  check =
    name: attributes: command:
    pkgs.runCommand "innobench-${name}" attributes ''
      cp -r --no-preserve=ownership ${source} source && chmod -R u+w source && cd source
      export HOME=$TMPDIR PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1
      ${command} 2>&1 | tee $out
    '';

  tests =
    folder: attributes:
    check folder (
      {
        nativeBuildInputs = [ innobench python.forTesting ];
        PYTHONPATH = "${innobench}/lib";
        INNOBENCH_CATALOGUE = "${innobench}/share/innobench/catalogue.json";
        INNOBENCH_SUITES = "${source}/suites";
      }
      // attributes
    ) "python -m pytest -q --durations=5 checks/${folder}";
in
{
  unit = tests "unit" { };
  real = tests "real" {
    INNOBENCH_GRAPH = graph;
    INNOBENCH_BUILT = catalogue.built;
  };
  ruff = check "ruff" { nativeBuildInputs = [ pkgs.ruff ]; } "{ ruff check && ruff format --check; }";
  mypy = check "mypy" { nativeBuildInputs = [ python.forTyping ]; } "python -m mypy --cache-dir=/dev/null";
  shellcheck = check "shellcheck" {
    nativeBuildInputs = [ pkgs.shellcheck ];
  } "find . -name '*.sh' -exec shellcheck --external-sources scripts/nix-mirror .ci/run {} +";
}
