# The flake's own files, in two sets. Filtering a copy of either again gives the same store path.
let
  keeping =
    top:
    builtins.path {
      name = "source";
      path = ../.;
      filter =
        path: _:
        if dirOf path == toString ../. then
          builtins.elem (baseNameOf path) top
        else
          builtins.match "__pycache__|.*\\.egg-info|\\..*" (baseNameOf path) == null;
    };
  running = [ "LICENSE" "engines" "flake.lock" "flake.nix" "modules" "pyproject.toml" "scripts" "suites" "template" ];
in
{
  # What the harness is built from, and every campaign keeps. A change to docs or tests leaves it as it is.
  source = keeping running;
  project = keeping (running ++ [ ".ci" ".github" "CHANGELOG.md" "README.md" "benchmarks" "checks" "docs" ]);
}
