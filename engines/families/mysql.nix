# MySQL. Debian's and conda-forge's builds are listed in modules/mirror/wanted.toml.
{ nixpkgs, binary, source, ... }:
{
  recipes = { "8.0" = "mysql80"; "8.4" = "mysql84"; };
  sourceUrls =
    version:
    let
      series = builtins.head (builtins.match "([0-9]+\\.[0-9]+).*" version);
      file = "mysql${if series == "8.0" then "-boost" else ""}-${version}.tar.gz";
    in
    [ "https://cdn.mysql.com/Downloads/MySQL-${series}/${file}" "https://cdn.mysql.com/archives/mysql-${series}/${file}" ];
  pins = [
    (nixpkgs.from2026 "8.0.45" "mysql80")
    (nixpkgs.from2026 "8.4.8" "mysql84")
    (binary.pin {
      version = "5.7.44";
      urls = [ "https://cdn.mysql.com/archives/mysql-5.7/mysql-5.7.44-linux-glibc2.12-x86_64.tar.gz" ];
      sha256 = "798ff0a14cdc1ab259f8a3b6a7f683403e9bbaa85957d82e5370f82b27ba6805";
    })
    (binary.pin {
      version = "8.4.11";
      urls = [ "https://cdn.mysql.com/archives/mysql-8.4/mysql-8.4.11-linux-glibc2.28-x86_64.tar.xz" ];
      sha256 = "94e204cc94dede3746d2773fa5818f28f555cd8368c75ca0612eac124e6f3e58";
    })
    (source.pin "mysql" {
      version = "9.6.0";
      urls = [
        "https://cdn.mysql.com/Downloads/MySQL-9.6/mysql-9.6.0.tar.gz"
        "https://cdn.mysql.com/archives/mysql-9.6/mysql-9.6.0.tar.gz"
      ];
      sha256 = "240061d869d5ae188c9a333845928899e9d963ccbd67865a8a2e4b6fcb67178c";
    })
  ];
}
