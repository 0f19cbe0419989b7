# The flake's outputs for one system.
{ pkgs, pkgs2026, system, revision }:
let
  catalogue = import ../engines { inherit pkgs pkgs2026 system; };
  source = import ./source.nix;
  python = import ./python.nix pkgs;
  tools = import ./tools.nix pkgs;
  innobench = import ./harness.nix { inherit pkgs system catalogue source python tools; };
  apps = import ./apps.nix { inherit pkgs revision source python innobench; };
  checks = import ../checks { inherit pkgs catalogue source python innobench; };
  # ShellCheck is written in Haskell, which a pared-down nixpkgs may lack.
  hasShellcheck = !(pkgs ? haskellPackages) || pkgs.haskellPackages ? ShellCheck;
in
{
  inherit apps;
  packages = { default = innobench; inherit innobench tools; };
  checks = removeAttrs checks (if hasShellcheck then [ ] else [ "shellcheck" ]);

  devShells.default = pkgs.mkShell {
    packages = [ python.forTyping pkgs.ruff ] ++ (if hasShellcheck then [ pkgs.shellcheck ] else [ ]);
    INNOBENCH_CATALOGUE = "${innobench}/share/innobench/catalogue.json";
    shellHook = ''export PYTHONPATH=$PWD/scripts PYTHONDONTWRITEBYTECODE=1'';
  };

  # Here an engine that is unavailable, or takes an hour to compile, does not hold up `nix flake check`.
  legacyPackages = {
    inherit (catalogue) engines;
    added = catalogue.added (builtins.fromJSON (builtins.getEnv "INNOBENCH_PIN"));
    vm-test = import ../checks/vm.nix { inherit pkgs catalogue innobench; };
  };
}
