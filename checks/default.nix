# What `nix flake check` builds. Each check is a derivation of its own, so that they run side by side. Each gets only the
# files that it may read, so that a change of any other leaves its result valid.
{ pkgs, system, catalogue, source, projectWith, python, tools, innobench }:
let
  only = pattern: projectWith (path: builtins.match pattern path != null);
  allBut = pattern: projectWith (path: builtins.match pattern path == null);

  check =
    name: files: attributes: command:
    pkgs.runCommand "innobench-${name}" attributes ''
      cp -r --no-preserve=ownership ${files} source && chmod -R u+w source && cd source
      export HOME=$TMPDIR PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1
      ${command} 2>&1 | tee $out
    '';

  # `list` is a command that prints the tests' paths.
  tests =
    name: files: attributes: list:
    check name files (
      {
        nativeBuildInputs = [ innobench python.forTesting ];
        PYTHONPATH = "${innobench}/lib";
        INNOBENCH_CATALOGUE = "${innobench}/share/innobench/catalogue.json";
        INNOBENCH_SUITES = "${source}/suites";
      }
      // attributes
    ) "${list} | xargs python -m pytest -q --durations=5";

  # A unit test that names the folder of the docs runs in the second of these, and any other in the first.
  namesDocs = ''-E '"docs["/]|DOCS' -r --include='test_*.py' checks/unit | sort'';
  unitAndDocs = suffix: attributes: choose: {
    "unit${suffix}" = tests "unit${suffix}" (allBut "docs/.*|[^/]*\\.md") attributes "grep -L ${namesDocs}${choose}";
    "docs${suffix}" = tests "docs${suffix}" (only ".*") attributes "grep -l ${namesDocs}${choose}";
  };

  # The unit tests that read the catalogue, on nixpkgs' pins. The built program would bring its own.
  onNixpkgsPins = unitAndDocs "-nixpkgs-pins" {
    nativeBuildInputs = [ python.forTesting ];
    INNOBENCH_CATALOGUE =
      import ./nixpkgs-pins.nix { inherit pkgs system innobench tools; }
        (builtins.fromTOML (builtins.readFile ./other-versions/versions.toml)).servers;
  } " | xargs grep -lE 'catalogue|support.(plans|shards)'";

  withServers = import ../modules/sandbox.nix {
    inherit pkgs catalogue innobench;
    engines = catalogue.defaults;
  };
in
{
  real =
    tests "real" (only "pyproject\\.toml|checks/(conftest\\.py|(fixtures|real|support)/.*)") withServers
      "echo checks/real";
  stock = import ./stock.nix { inherit pkgs catalogue python tools innobench; };
  ruff = check "ruff" (only ".*\\.(pyi?|toml)") {
    nativeBuildInputs = [ pkgs.ruff ];
  } "{ ruff check && ruff format --check; }";
  mypy = check "mypy" (only "pyproject\\.toml|scripts/.*") {
    nativeBuildInputs = [ python.forTyping ];
  } "python -m mypy --cache-dir=/dev/null";
  shellcheck = check "shellcheck" (only ".*\\.sh|scripts/nix-mirror|\\.ci/run") {
    nativeBuildInputs = [ pkgs.shellcheck ];
  } "find . -name '*.sh' -exec shellcheck --external-sources scripts/nix-mirror .ci/run {} +";
}
// unitAndDocs "" { } ""
// (if pkgs ? mirror then onNixpkgsPins else { })
