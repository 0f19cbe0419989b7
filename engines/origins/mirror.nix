# Debian's and conda-forge's builds: one pin for each file in modules/mirror/locks/engines.
{ pkgs, ... }:
family:
let
  # Their names and versions are listed on nixpkgs too.
  locked = (pkgs.mirror or (import ../../modules/mirror).mirror).engines;
in
map (engine: {
  inherit (engine) version tree;
  origin = if engine.suite == null then "conda-forge" else "debian";
  rank = 0;
  tested = "run";
  reason = if pkgs ? mirror then null else "it belongs to the mirror package set, so run through scripts/nix-mirror";
}) (builtins.filter (engine: engine.family == family) locked)
