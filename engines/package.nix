# Gives every origin's tree the same face: bin/mysqld, and engine.json with its folders and build facts.
{ pkgs, families, ... }:
pin:
pkgs.runCommand pin.id {
  inherit (pin) tree;
  expected = if pin ? version then "${pin.family} ${pin.version}" else "";
  families = builtins.toJSON (builtins.mapAttrs (_: family: { inherit (family) dialect banner marks releaseNumber; }) families);
  nativeBuildInputs = [ pkgs.jq pkgs.patchelf ];
  meta.mainProgram = "mysqld";
} "source ${./describe.sh}"
// { inherit (pin) id; }
