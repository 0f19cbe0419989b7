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
    # These two hashes are the ones that dbdeployer publishes.
    (binary.pin {
      version = "5.5.62";
      urls = [ "https://cdn.mysql.com/archives/mysql-5.5/mysql-5.5.62-linux-glibc2.12-x86_64.tar.gz" ];
      sha512 = "7bf9d740a5e702ba53421b5b01a9d26e86e7cdc7fe8fa86871683c61be6395227bac6547136a9b080f4f918d249324e6754639924d04b89877a81496e6a52e4b";
    })
    (binary.pin {
      version = "5.6.44";
      urls = [ "https://cdn.mysql.com/archives/mysql-5.6/mysql-5.6.44-linux-glibc2.12-x86_64.tar.gz" ];
      sha512 = "cd638b1f087cee7cda0f80361917b377b736b83d8aaf7c15db39b9aae3ea143ffb1cd68c9e30fea8e774f6fb48de2df0878e56a4e9be4559142ed3dfae36dbb0";
    })
    (binary.pin {
      version = "5.7.44";
      urls = [ "https://cdn.mysql.com/archives/mysql-5.7/mysql-5.7.44-linux-glibc2.12-x86_64.tar.gz" ];
      sha256 = "798ff0a14cdc1ab259f8a3b6a7f683403e9bbaa85957d82e5370f82b27ba6805";
    })
    (binary.pin {
      version = "8.0.45";
      urls = [ "https://cdn.mysql.com/archives/mysql-8.0/mysql-8.0.45-linux-glibc2.28-x86_64.tar.xz" ];
      sha256 = "c09137539ab42590c8682d498716e6b97a45d83d2188339fa2e980dd54b6e0af";
    })
    (binary.pin {
      version = "8.4.11";
      urls = [ "https://cdn.mysql.com/archives/mysql-8.4/mysql-8.4.11-linux-glibc2.28-x86_64.tar.xz" ];
      sha256 = "94e204cc94dede3746d2773fa5818f28f555cd8368c75ca0612eac124e6f3e58";
    })
  ]
  ++ source.pins "mysql" {
    "8.0.45" = "f679707d05f0c2b61e9b14961302e7f540c23e9e5e2bffd8ad9193599e295cee";
    "8.4.8" = "be9d96cdf87f276952a2cdd960f106b960a8860e46c115ed39c1b5f2e0387a20";
    "9.6.0" = "240061d869d5ae188c9a333845928899e9d963ccbd67865a8a2e4b6fcb67178c";
  };
}
