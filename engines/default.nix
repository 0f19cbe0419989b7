# The catalogue: every pin in order of preference, and the engines that can be built on this package set.
{ pkgs, pkgs2026, system }:
let
  inherit (builtins) any attrNames concatMap head listToAttrs sort;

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

  mirrorSet = if pkgs ? mirror then pkgs else import ../modules/mirror { download = import ../modules/download.nix pkgs; };
  context = { inherit pkgs pkgs2026 mirrorSet system families; };
  origins = {
    mirror = import ./origins/mirror.nix context;
    nixpkgs = import ./origins/nixpkgs.nix context;
    binary = import ./origins/binary.nix context;
    source = import ./origins/source.nix context;
  };
  package = import ./package.nix context;

  # An origin gives: version, origin, tree, and a reason if the pin is unavailable. Where the store path must be the same
  # on both package sets, it also gives the set that it is `builtOn`, and the derivation's `name`.
  pinsOf =
    family:
    let
      inherit (families.${family}) recipes pins;
      current = map (series: origins.nixpkgs.current family series recipes.${series}) (attrNames recipes);
    in
    map (
      pin: { inherit family; id = "${family}-${pin.version}"; reason = null; tested = "evaluated"; } // pin
    ) (origins.mirror family ++ current ++ origins.binary.pins family ++ pins ++ origins.source.fromDebian family);

  # What is available comes first, then the origin with the lowest rank, and then the newest release.
  sortedBy =
    ranks:
    let
      rank = pin: ranks.${if pin ? older then "older-nixpkgs" else pin.origin} + (if pin.reason == null then 0 else 10);
    in
    sort (a: b: if rank a != rank b then rank a < rank b else builtins.compareVersions a.version b.version > 0);
  # Debian replaces its files, and a vendor keeps them.
  preference = { nixpkgs = 0; older-nixpkgs = 1; vendor = 2; debian = 3; conda-forge = 3; source = 4; };

  # Where origins have the same release, one takes the id and the others add their origin to it. The mirror set's builds
  # go before the vendors', so that an id means the same engine on both package sets wherever it can.
  named = builtins.foldl' (
    kept: pin:
    if !any (other: other.id == pin.id) kept then
      kept ++ [ pin ]
    else
      kept ++ (if pin.origin == "nixpkgs" then [ ] else [ (pin // { id = withOrigin pin; }) ])
  ) [ ] (sortedBy (preference // { vendor = 3.5; }) (concatMap pinsOf (attrNames families)));
  pins = sortedBy preference named;

  engineOf =
    pin:
    if pin.reason == null then
      package pin
    else
      throw "${pin.id} is unavailable: ${pin.reason}${if pin ? url then " (${pin.url})" else ""}";
  withOrigin = pin: "${pin.family}-${pin.version}-${pin.origin}";
  series = pin: "${pin.family}-${head (builtins.match "([0-9]+\\.[0-9]+).*" pin.version)}";
in
rec {
  listed = map (pin: removeAttrs pin [ "builtOn" "name" "older" "tree" ]) pins;

  # By id, by release and origin, and by series. Of equal names listToAttrs keeps the first, which is the preferred one.
  engines = listToAttrs (
    concatMap (pin: map (name: { inherit name; value = engineOf pin; }) [ pin.id (withOrigin pin) (series pin) ]) pins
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
    if pin.kind == "store" then
      asItIs (builtins.storePath pin.path)
    else if pin.kind == "source" then
      asItIs (origins.source.build { inherit src; inherit (pin) family version; })
    else if pin.family != "" then
      package (origins.binary.vendor pin.family pin.version src // { id = "added-engine"; })
    else
      asItIs (origins.binary.relink "added" src);
}
