# Gives every origin's tree the same face: bin/mysqld, and engine.json with its folders and build facts.
{ pkgs, families, ... }:
pin:
let
  set = pin.builtOn or pkgs;
in
set.runCommand (pin.name or pin.id) {
  inherit (pin) tree;
  expected = if pin ? version then "${pin.family} ${pin.version}" else "";
  families = builtins.toJSON (builtins.mapAttrs (_: family: { inherit (family) dialect banner marks releaseNumber; }) families);
  nativeBuildInputs = [ set.jq set.patchelf ];
  meta.mainProgram = "mysqld";
} "source ${./describe.sh}"
// { inherit (pin) id; }
