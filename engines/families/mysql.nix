# MySQL. The vendor's binaries are listed in ../binaries, and Debian's and conda-forge's in modules/mirror/wanted.toml.
{ nixpkgs, source, ... }:
{
  recipes = { "8.4" = "mysql84"; };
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
  ]
  ++ source.pins "mysql" {
    "8.0.45" = "f679707d05f0c2b61e9b14961302e7f540c23e9e5e2bffd8ad9193599e295cee";
    "8.4.8" = "be9d96cdf87f276952a2cdd960f106b960a8860e46c115ed39c1b5f2e0387a20";
    "9.6.0" = "240061d869d5ae188c9a333845928899e9d963ccbd67865a8a2e4b6fcb67178c";
  };
}
