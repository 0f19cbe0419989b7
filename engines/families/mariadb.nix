# MariaDB. The vendor's binaries are listed in ../binaries, and Debian's in modules/mirror/wanted.toml.
{ nixpkgs, source, ... }:
{
  dialect = "mariadb";
  banner = "MariaDB";
  recipes = { "10.6" = "mariadb_106"; "10.11" = "mariadb_1011"; "11.4" = "mariadb_114"; "11.8" = "mariadb_118"; };
  # The bundled PCRE and fmt would be downloaded. Engines that are only ever plugins are not even configured.
  cmakeOptions = [ "-DWITH_PCRE=system" "-DWITH_LIBFMT=system" "-DWITH_MARIABACKUP=OFF" "-DWITH_SYSTEMD=no" ]
    ++ map (name: "-DPLUGIN_${name}=NO") [ "AUTH_PAM" "COLUMNSTORE" "CONNECT" "MROONGA" "OQGRAPH" "ROCKSDB" "SPIDER" ];
  sourceUrls = version: [ "https://archive.mariadb.org/mariadb-${version}/source/mariadb-${version}.tar.gz" ];
  pins = [ (nixpkgs.from2026 "10.6.24" "mariadb_106") ] ++ source.pins "mariadb" {
    "10.11.16" = "e4f9f2035d38345464ae8abaeaf68380d1ceadbafb4e84744ed2ed5b7aab64e7";
    "11.4.10" = "14783ddc5edd966ff05aa0efd5ed6d3d369ed5b9e4080a448f00f87a9f0a4a6b";
    "11.8.6" = "b126581a8ca89376d2a3ce63fee97c114c3e15315345e769b9d00c51e1b7d619";
    "12.1.2" = "6eb4f9aa99ee40e86a7753918e40d1745bfa90c5f91984d22fcedb2e9b570088";
    "12.3.2" = "82798714baf2f3456ed2f311fc803dc120f2bf3b82358e773847d628cdb4b670";
  };
}
