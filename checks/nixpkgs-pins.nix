# The catalogue's pins as they are listed on nixos-25.11, for testing where that cannot be had. Listing needs only versions.
system:
(import ../engines {
  inherit system;
  pkgs2026 = { };
  pkgs = builtins.mapAttrs (_: version: { inherit version; }) {
    mariadb_106 = "10.6.23";
    mariadb_1011 = "10.11.14";
    mariadb_114 = "11.4.8";
    mariadb_118 = "11.8.3";
    mysql80 = "8.0.46";
    mysql84 = "8.4.7";
    percona-server_8_0 = "8.0.43-34";
    percona-server_8_4 = "8.4.6-6";
  };
}).listed
