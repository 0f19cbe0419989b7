# `nix run .`, one bench-NAME for each shipped suite, and host-checks.
{ launcher, labels, pkgs, source, python, innobench }:
let
  program = "${innobench}/bin/innobench";
in
import ./each-suite.nix ../suites (
  suite: launcher.app "bench-${suite}" "Run the suite ${suite}" labels [ program "run" suite ]
)
// {
  default = launcher.app "innobench-app" "The innobench command" labels [ program ];
  host-checks = launcher.app "host-checks" "The tests that need root, Nix or the host's programs" labels [
    pkgs.runtimeShell "${./host-checks.sh}" "${python.forBrowsing}" "${innobench}" "${source}"
  ];
}
