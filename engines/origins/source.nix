# nixpkgs' recipe for the family, on other source.
{ pkgs, families, ... }:
let
  inherit (pkgs) lib;

  # The recipe of the newest series that is not newer than the source, or else of the oldest.
  recipeFor =
    family: version:
    let
      inherit (families.${family}) recipes;
      series = builtins.sort lib.versionOlder (builtins.attrNames recipes);
      chosen = lib.last ([ (builtins.head series) ] ++ builtins.filter (lib.versionAtLeast version) series);
    in
    pkgs.${recipes.${chosen}};

  # The recipe's patches and tidying name files of one release, and concern headers, RocksDB and helper scripts.
  mariadb =
    recipe: version: src:
    (recipe.override { inherit version; withStorageMroonga = false; withStorageRocks = false; }).overrideAttrs {
      inherit src;
      patches = [ ];
      postInstall = ''rm -rf "$out"/{OFF,include,lib/*.a,lib/pkgconfig,share/pkgconfig}'';
      postFixup = "";
    };

  # For another series, the recipe's patches may not apply and its protobuf may be too old.
  mysql =
    recipe: version: src:
    recipe.overrideAttrs (
      old:
      { inherit version src; }
      // lib.optionalAttrs (lib.versions.majorMinor version != lib.versions.majorMinor recipe.version) {
        patches = [ ];
        cmakeFlags = old.cmakeFlags ++ [ "-DWITH_PROTOBUF=bundled" ];
      }
    );

  build =
    { family, version, src }:
    { inherit mariadb mysql; }.${families.${family}.dialect} (recipeFor family version) version src;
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
