# The one recipe that compiles a server, on either package set. Each family's file has its CMake options.
{ pkgs, mirrorSet, families, ... }:
let
  relinking = import ../relinking.nix pkgs;

  options = [
    "-DBUILD_CONFIG=mysql_release"
    "-DCMAKE_BUILD_TYPE=RelWithDebInfo"
    "-DWITH_SSL=system"
    "-DWITH_UNIT_TESTS=OFF"
    # Nothing may depend on the builder: getconf would tell the size of its cache lines and pages.
    "-DGETCONF=OFF"
    "-DCMAKE_POLICY_VERSION_MINIMUM=3.5"
  ];

  # The archives of Percona Server 8.0 and the git trees of 8.0 come without this release, and nixpkgs has dropped it.
  boost =
    pkgs.mirror.boost or (pkgs.runCommand "boost" {
      src = pkgs.fetchurl {
        url = "https://archives.boost.io/release/1.77.0/source/boost_1_77_0.tar.bz2";
        sha256 = "fc9f85fc030e233142908241af7a846e60630aa7388de9a5fafb1f3a26840854";
      };
    } "mkdir -p $out/include; tar -xf $src -C $out/include --strip-components=1 boost_1_77_0/boost");

  build =
    { family, version, src }:
    pkgs.runCommandCC "${family}-${version}-compiled" {
      inherit src;
      inherit (relinking) libraries;
      options = options ++ families.${family}.cmakeOptions;
      boost = if builtins.match "8\\.0\\..*" version == null then "" else boost;
      nativeBuildInputs = relinking.programs ++ (with pkgs; [ bison cmake jq perl pkg-config rpcsvc-proto ]);
      buildInputs = with pkgs; [ fmt libaio libtirpc liburing libxcrypt ncurses numactl openssl pcre2 ];
      # nixpkgs' compiler would add flags of its own to the vendor's.
      hardeningDisable = [ "all" ];
    } "source ${./compile.sh}; source ${./relink.sh}";

  pinOf = family: version: src: {
    inherit version;
    origin = "source";
    tree = build { inherit family version src; };
  };

  pin =
    family: version: sha256:
    let
      urls = families.${family}.sourceUrls version;
    in
    pinOf family version (pkgs.fetchurl { inherit urls sha256; name = "engine-tarball"; })
    // {
      inherit sha256;
      url = builtins.head urls;
      reason = if pkgs ? mirror then "no mirror has it, so run plain `nix`, or give its file to `innobench engines add`" else null;
    };
in
{
  inherit build;

  # From the SHA-256 of the vendor's archive, by version.
  pins = family: hashes: builtins.attrValues (builtins.mapAttrs (pin family) hashes);

  # Debian's source packages hold the vendor's own archive, so on nixpkgs the same file comes from the vendor.
  fromDebian =
    family:
    map (
      locked:
      if pkgs ? mirror then
        pinOf family locked.version locked.archive // (if family == "mariadb" then { tested = "run"; } else { })
      else
        pin family locked.version locked.sha256
    ) (builtins.filter (locked: locked.family == family) mirrorSet.mirror.sources);
}
