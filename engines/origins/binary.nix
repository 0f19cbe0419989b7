# A vendor's binary tarball, or a user's own build, relinked against the package set's libraries.
{ pkgs, system, relinking, ... }:
let
  relink =
    name: src:
    pkgs.runCommand "${name}-relinked" {
      inherit src;
      inherit (relinking) libraries;
      nativeBuildInputs = relinking.programs;
    } "source ${./relink.sh}";
in
{
  inherit relink;

  # With either hash, whichever is published.
  pin =
    { version, urls, sha256 ? null, sha512 ? null }@given:
    {
      inherit version sha256 sha512;
      origin = "vendor";
      rank = 2;
      tree = relink "vendor-${version}" (pkgs.fetchurl (removeAttrs given [ "version" ]));
      reason =
        if system != "x86_64-linux" then
          "the vendor built it for x86-64"
        else if pkgs ? mirror then
          "no mirror has it, so download ${builtins.head urls} and give it to `innobench engines add`"
        else
          null;
    };
}
