# The flake's outputs for one Linux system.
{ pkgs, pkgs2026, system, revision }:
let
  catalogue = import ../engines { inherit pkgs pkgs2026 system; };
  inherit (import ./source.nix) source project projectWith;
  # A campaign's copy of the flake has no tests.
  hasChecks = builtins.pathExists ../checks;
  python = import ./python.nix pkgs;
  tools = import ./tools.nix pkgs;
  guests = import ./guest { inherit pkgs system; };
  innobench = import ./harness.nix { inherit pkgs system catalogue source python tools guests; };
  launcher = import ./launcher.nix pkgs;
  # The revision is only a label, so the apps give it, and it stays out of the package.
  labels = if revision == "" then { } else { INNOBENCH_REVISION = revision; };
in
{
  apps = import ./apps.nix { inherit launcher labels pkgs system catalogue source project python innobench hasChecks; };
  packages = { default = innobench; inherit innobench tools; };
  checks =
    if hasChecks then import ../checks { inherit pkgs system catalogue source projectWith python tools innobench; } else { };

  devShells.default = pkgs.mkShell {
    packages = [ python.forTyping pkgs.ruff pkgs.shellcheck ];
    INNOBENCH_CATALOGUE = "${innobench}/share/innobench/catalogue.json";
    shellHook = ''export PYTHONPATH=$PWD/scripts PYTHONDONTWRITEBYTECODE=1'';
  };

  # Here an engine that is unavailable, or takes an hour to compile, does not hold up `nix flake check`.
  legacyPackages = {
    inherit (catalogue) engines;
    inherit guests;
    inherit (import ./download.nix pkgs) downloaders;
    added = catalogue.added (builtins.fromJSON (builtins.getEnv "INNOBENCH_PIN"));
  }
  // (
    if hasChecks then
      {
        vm-test = import ../checks/vm.nix { inherit pkgs catalogue innobench; };
        nixpkgs-versions = import ../checks/other-versions/read.nix { inherit pkgs catalogue python; };
      }
    else
      { }
  );

  forOtherFlake = import ./other-flake.nix { inherit pkgs system launcher labels catalogue innobench; };
}
