# `nix run .`, one bench-NAME for each shipped suite, the way to the mirror set, and the checks that cannot run inside a build.
{ launcher, labels, pkgs, system, catalogue, source, project, python, innobench, hasChecks }:
let
  program = "${innobench}/bin/innobench";
  host-checks = launcher.app "host-checks" "The tests that need root, Nix or the host's programs" labels [
    pkgs.runtimeShell "${project}/checks/host-checks.sh" "${python.forBrowsing}" "${innobench}" "${project}"
  ];
  other-versions = import ../checks/other-versions { inherit launcher pkgs system catalogue project innobench; };
in
import ./each-suite.nix ../suites (
  suite: launcher.app "bench-${suite}" "Run the suite ${suite}" labels [ program "run" suite ]
)
// {
  default = launcher.app "innobench-app" "The innobench command" labels [ program ];
}
// (
  if system == "x86_64-linux" then
    {
      mirror = launcher.app "nix-mirror" "Nix, on the package set that the project tests" { } [
        pkgs.runtimeShell "${source}/scripts/nix-mirror"
      ];
    }
  else
    { }
)
// (if hasChecks then { inherit host-checks; } else { })
// (if hasChecks && pkgs ? mirror then { inherit other-versions; } else { })
