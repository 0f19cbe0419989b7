# The innobench program. Its store path depends on the source alone, so a campaign's copy of that rebuilds it.
{ pkgs, system, catalogue, source, python, tools, guests }:
pkgs.runCommand "innobench"
  {
    inherit source;
    inherit (pkgs) runtimeShell;
    python = python.forRunning.interpreter;
    modules = python.forRunning.path;
    catalogue = builtins.toJSON {
      inherit system source tools;
      pins = catalogue.listed;
      kernels = builtins.mapAttrs (_: guest: guest.version) guests;
      package_set = if pkgs ? mirror then "mirror" else "nixpkgs";
      harness = placeholder "out";
      shell = pkgs.runtimeShell;
    };
    meta = {
      description = "Fair, reproducible benchmarks of MySQL, MariaDB and Percona Server";
      mainProgram = "innobench";
    };
  }
  "source ${./harness.sh}"
