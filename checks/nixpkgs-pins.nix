# The catalogue's file as it is on a nixpkgs whose servers have these releases, for testing where that cannot be had.
# Listing the pins needs only their versions.
{ pkgs, system, innobench, tools }:
releases:
let
  catalogue = import ../engines {
    inherit system;
    pkgs2026 = { };
    pkgs = builtins.mapAttrs (_: version: { inherit version; }) releases;
  };
in
pkgs.runCommand "catalogue.json" {
  nativeBuildInputs = [ pkgs.jq ];
  change = builtins.toJSON { inherit tools; package_set = "nixpkgs"; pins = catalogue.listed; };
} ''jq ". + $change" ${innobench}/share/innobench/catalogue.json >$out''
