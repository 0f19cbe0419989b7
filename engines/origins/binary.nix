# A vendor's binary tarball, or a user's own build, relinked against a package set's libraries.
{ pkgs, mirrorSet, system, ... }:
let
  inherit (builtins) attrValues fromJSON head mapAttrs pathExists readFile;

  relink =
    set: name: src:
    let
      relinking = import ../relinking.nix set;
    in
    set.runCommand "${name}-relinked" {
      inherit src;
      inherit (relinking) libraries;
      nativeBuildInputs = relinking.programs;
    } "source ${./relink.sh}";

  # On the mirror set's libraries everywhere, so that the engine does not change with nixpkgs.
  vendor = family: version: src: {
    inherit family version;
    origin = "vendor";
    name = "${family}-${version}-vendor";
    builtOn = mirrorSet;
    tree = relink mirrorSet "vendor-${version}" src;
  };

  # With either hash, whichever is published. The file has the name that `innobench engines add` gives it.
  pin =
    family: version:
    { urls, sha256 ? null, sha512 ? null, ... }@published:
    vendor family version (pkgs.fetchurl (removeAttrs published [ "hash_from" ] // { name = "engine-tarball"; }))
    // {
      inherit sha256 sha512;
      url = head urls;
      reason =
        if system != mirrorSet.mirror.system then
          "it is built for x86-64"
        else if pkgs ? mirror then
          "no mirror has it, so run plain `nix`, or give its file to `innobench engines add`"
        else
          null;
    };
in
{
  inherit vendor;
  relink = relink pkgs;

  # `scripts/pins add` writes these files.
  pins =
    family:
    let
      file = ../binaries + "/${family}.json";
    in
    if pathExists file then attrValues (mapAttrs (pin family) (fromJSON (readFile file))) else [ ];
}
