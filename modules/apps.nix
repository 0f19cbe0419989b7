# `nix run .`, one bench-NAME for each shipped suite, and host-checks.
{ launcher, labels, pkgs, project, python, innobench, hasChecks }:
let
  program = "${innobench}/bin/innobench";
  host-checks = launcher.app "host-checks" "The tests that need root, Nix or the host's programs" labels [
    pkgs.runtimeShell "${project}/checks/host-checks.sh" "${python.forBrowsing}" "${innobench}" "${project}"
  ];
in
import ./each-suite.nix ../suites (
  suite: launcher.app "bench-${suite}" "Run the suite ${suite}" labels [ program "run" suite ]
)
// {
  default = launcher.app "innobench-app" "The innobench command" labels [ program ];
}
// (if hasChecks then { inherit host-checks; } else { })
