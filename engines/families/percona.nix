# Percona Server.
{ nixpkgs, binary, ... }:
{
  banner = "Percona";
  # Built from source, it calls itself a "Source distribution", but it has variables of its own.
  marks = [ "innodb_empty_free_list_algorithm" "log_slow_verbosity" ];
  releaseNumber = true;
  recipes = { "8.0" = "percona-server_8_0"; "8.4" = "percona-server_8_4"; };
  pins = [
    (nixpkgs.from2026 "8.0.45-36" "percona-server_8_0")
    (nixpkgs.from2026 "8.4.7-7" "percona-server_8_4")
    (binary.pin {
      version = "5.7.44-48";
      urls = [ "https://downloads.percona.com/downloads/Percona-Server-5.7/Percona-Server-5.7.44-48/binary/tarball/Percona-Server-5.7.44-48-Linux.x86_64.glibc2.17-minimal.tar.gz" ];
      sha256 = "2aec67e7d23cf0cf54ebc2603d38359982967536bec5750842665641feec10d0";
    })
  ];
}
