# Percona Server. The vendor's binaries are listed in ../binaries.
{ nixpkgs, source, familyDefaults, ... }:
{
  banner = "Percona";
  # Built from source, it calls itself a "Source distribution", but it has variables of its own.
  marks = [ "innodb_empty_free_list_algorithm" "log_slow_verbosity" ];
  releaseNumber = true;
  recipes = { "8.4" = "percona-server_8_4"; };
  # What is turned off is no part of the server program. RocksDB would also take instructions from the builder's processor.
  cmakeOptions =
    familyDefaults.cmakeOptions
    ++ [ "-DWITH_EDITLINE=bundled" "-DWITH_ZLIB=bundled" ]
    ++ map (name: "-DWITH_${name}=OFF") [
      "AUTHENTICATION_LDAP" "COMPONENT_KEYRING_KMS" "COMPONENT_KEYRING_VAULT" "KEYRING_VAULT"
      "PERCONA_AUTHENTICATION_LDAP" "ROCKSDB" "TOKUDB"
    ];
  sourceUrls = version: [
    "https://downloads.percona.com/downloads/Percona-Server-${builtins.substring 0 3 version}/Percona-Server-${version}/source/tarball/percona-server-${version}.tar.gz"
  ];
  pins = [
    (nixpkgs.from2026 "8.0.45-36" "percona-server_8_0")
    (nixpkgs.from2026 "8.4.7-7" "percona-server_8_4")
  ]
  ++ source.pins "percona" {
    "8.0.45-36" = "137cdb24a1f5b8afbd1fef38457b98ead8d73e3cc73c22a3c6facc94ab3871de";
    "8.4.7-7" = "e5405e81c4f6e5ad5052de1043a2e529607b5060677d01ba3cafc7c69f4661a6";
  };
}
