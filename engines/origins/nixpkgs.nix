# nixpkgs' own builds, which its binary cache has.
{ pkgs, pkgs2026, ... }:
let
  pin = set: attribute: {
    origin = "nixpkgs";
    tree = set.${attribute};
    reason = if pkgs ? mirror then "it comes from nixpkgs, so run plain `nix` with internet access" else null;
  };

  # nixpkgs keeps a package that it has dropped as an attribute that throws, and refuses one that it calls insecure.
  has = attribute: pkgs ? ${attribute} && (builtins.tryEval (pkgs.${attribute}.meta.available or true)).value;
in
{
  # Whichever release of the series the main input has.
  current =
    family: series: attribute:
    pin pkgs attribute
    // (
      if !(pkgs ? mirror) && has attribute then
        { inherit (pkgs.${attribute}) version; }
      else
        { id = "${family}-${series}-nixpkgs"; version = series; }
        // (if pkgs ? mirror then { } else { reason = "this nixpkgs has no ${attribute}"; })
    );

  # The version is stated, so that listing the pin does not download the second input.
  from2026 = version: attribute: pin pkgs2026 attribute // { inherit version; older = true; };
}
