# nixpkgs' recipe for the family, on other source.
{ pkgs, ... }:
let
  recipes = {
    mariadb = { "10.6" = "mariadb_106"; "10.11" = "mariadb_1011"; "11.4" = "mariadb_114"; "11.8" = "mariadb_118"; };
    mysql = { "8.0" = "mysql80"; "8.4" = "mysql84"; };
    percona = { "8.0" = "percona-server_8_0"; "8.4" = "percona-server_8_4"; };
  };

  # The recipe of the newest series that is not newer than the source, or else of the oldest.
  recipeFor =
    family: version:
    let
      series = builtins.sort pkgs.lib.versionOlder (builtins.attrNames recipes.${family});
      chosen = pkgs.lib.last ([ (builtins.head series) ] ++ builtins.filter (pkgs.lib.versionAtLeast version) series);
    in
    pkgs.${recipes.${family}.${chosen}};

  build =
    { family, version, src }:
    (recipeFor family version).overrideAttrs (old: {
      inherit version src;
    });
in
{
  inherit build;

  pin =
    family:
    { version, urls, sha256 }:
    {
      inherit version;
      origin = "source";
      rank = 3;
      tree = build { inherit family version; src = pkgs.fetchurl { inherit urls sha256; }; };
      reason =
        if pkgs ? mirror then "it is compiled with nixpkgs' recipe, so run plain `nix` with internet access" else null;
    };
}
