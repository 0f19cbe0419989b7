# The catalogue: every pin in order of preference, and the engines that can be built on this package set.
{ pkgs, pkgs2026, system }:
let
  inherit (builtins) attrNames concatMap head listToAttrs;

  # Each file in families/ sets those of these that differ from MySQL's. scripts/innobench/model/families.py has the rest.
  familyDefaults = {
    dialect = "mysql";
    banner = null; # a pattern in what `mysqld --version` prints
    marks = [ ]; # strings that only this family's program holds, for builds with no banner
    releaseNumber = false; # whether its versions end in a number of its own, as 8.0.45-36 does
    recipes = { }; # nixpkgs' package for each series, which is pinned as it is
    cmakeOptions = [
      "-DFORCE_UNSUPPORTED_COMPILER=ON" "-DWITH_NUMA=ON" "-DWITH_CURL=none" "-DWITH_ROUTER=OFF" "-DWITH_PACKAGE_FLAGS=OFF"
      "-DREPRODUCIBLE_BUILD=OFF" # it only hides the build's folder, which is always the same here, and needs /usr/bin/perl
    ];
    sourceUrls = version: [ ]; # where the vendor publishes a release's source
    pins = [ ];
  };
  families = listToAttrs (
    map (file: {
      name = head (builtins.match "(.*)\\.nix" file);
      value = familyDefaults // import (./families + "/${file}") (origins // { inherit familyDefaults; });
    }) (attrNames (builtins.readDir ./families))
  );

  context = { inherit pkgs pkgs2026 system families; relinking = import ./relinking.nix pkgs; };
  origins = {
    mirror = import ./origins/mirror.nix context;
    nixpkgs = import ./origins/nixpkgs.nix context;
    binary = import ./origins/binary.nix context;
    source = import ./origins/source.nix context;
  };
  package = import ./package.nix context;

  # An origin gives: version, origin, rank (lower is preferred), tree, and a reason if the pin is unavailable.
  pinsOf =
    family:
    let
      inherit (families.${family}) recipes pins;
      current = map (series: origins.nixpkgs.current family series recipes.${series}) (attrNames recipes);
    in
    map (
      pin: { inherit family; id = "${family}-${pin.version}"; reason = null; tested = "evaluated"; } // pin
    ) (origins.mirror family ++ current ++ pins ++ origins.source.fromDebian family);

  rank = pin: if pin.reason == null then pin.rank else 10 + pin.rank;
  preferred = a: b: if rank a != rank b then rank a < rank b else builtins.compareVersions a.version b.version > 0;
  candidates = builtins.sort preferred (concatMap pinsOf (attrNames families));

  # Where two origins have the same version, the preferred one takes the name. A vendor's binary or source adds its origin.
  pins = builtins.foldl' (
    kept: pin:
    if !builtins.any (other: other.id == pin.id) kept then
      kept ++ [ pin ]
    else
      kept ++ (if pin.rank < 2 then [ ] else [ (pin // { id = "${pin.id}-${pin.origin}"; }) ])
  ) [ ] candidates;

  engineOf = pin: if pin.reason == null then package pin else throw "${pin.id} is unavailable: ${pin.reason}";
  series = pin: "${pin.family}-${head (builtins.match "([0-9]+\\.[0-9]+).*" pin.version)}";
in
rec {
  listed = map (pin: removeAttrs pin [ "rank" "tree" ]) pins;

  # By id, and by series. Of equal names listToAttrs keeps the first, which is the preferred one.
  engines = listToAttrs (
    concatMap (pin: map (name: { inherit name; value = engineOf pin; }) [ pin.id (series pin) ]) pins
  );

  # The engines of the shipped suites.
  defaultNames = [ "mariadb-10.11" "mysql-8.4" ];
  defaults = map (name: engines.${name}) defaultNames;

  # The attributes of nixpkgs that are pinned as they are.
  recipes = concatMap (family: builtins.attrValues family.recipes) (builtins.attrValues families);

  # INNOBENCH_BUILT, for where Nix cannot be called.
  builtAs = list: builtins.toJSON (listToAttrs (map (engine: { name = engine.id; value = engine; }) list));

  # A server that Nix has built already, by any recipe.
  asItIs = tree: package { id = "added-engine"; inherit tree; };

  # What `innobench engines add` pinned: the record Input of scripts/innobench/catalogue/pins.py.
  added =
    pin:
    let
      src = derivation {
        inherit system;
        inherit (pin) name;
        builder = "add-this-again-with-innobench-engines-add";
        outputHash = pin.hash;
        outputHashMode = if pin.name == "engine-tarball" then "flat" else "recursive";
      };
    in
    asItIs (
      if pin.kind == "store" then
        builtins.storePath pin.path
      else if pin.kind == "source" then
        origins.source.build { inherit src; inherit (pin) family version; }
      else
        origins.binary.relink "added" src
    );
}
