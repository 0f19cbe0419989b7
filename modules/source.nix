# The flake's own files, in two sets. Filtering a copy of either again gives the same store path.
let
  root = toString ../.;
  within = path: builtins.substring (builtins.stringLength root + 1) (builtins.stringLength path) path;
  keeping =
    top: wanted:
    builtins.path {
      name = "source";
      path = ../.;
      filter =
        path: type:
        (
          if dirOf path == root then
            builtins.elem (baseNameOf path) top
          else
            builtins.match "__pycache__|.*\\.egg-info|\\..*" (baseNameOf path) == null
        )
        && (type == "directory" || wanted (within path));
    };
  running = [ "LICENSE" "engines" "flake.lock" "flake.nix" "modules" "pyproject.toml" "scripts" "suites" "template" ];
in
rec {
  # What the harness is built from, and every campaign keeps. A change to docs or tests leaves it as it is.
  source = keeping running (_: true);
  project = projectWith (_: true);
  # With only the files whose path within the flake passes a test.
  projectWith = keeping (running ++ [ ".ci" ".github" "CHANGELOG.md" "README.md" "benchmarks" "checks" "docs" ]);
}
