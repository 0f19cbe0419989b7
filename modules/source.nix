# The flake's own files, which every campaign keeps. Filtering such a copy again gives the same store path.
let
  top = [
    ".ci" ".github" "LICENSE" "README.md" "checks" "docs" "engines" "flake.lock" "flake.nix" "modules"
    "pyproject.toml" "scripts" "suites" "template"
  ];
in
builtins.path {
  name = "source";
  path = ../.;
  filter =
    path: _:
    if dirOf path == toString ../. then
      builtins.elem (baseNameOf path) top
    else
      builtins.match "__pycache__|.*\\.egg-info|\\..*" (baseNameOf path) == null;
}
