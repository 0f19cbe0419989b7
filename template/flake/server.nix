# Any derivation that has bin/mariadbd or bin/mysqld, and the server's share/ folder. To measure a patch, write:
#
#   pkgs: pkgs.mariadb_1011.overrideAttrs (old: { patches = old.patches ++ [ ./my.patch ]; })
#
# This one copies the stock server, so it compiles nothing, and the suite shows how far apart equal builds measure.
pkgs:
pkgs.runCommand "my-server" { stock = pkgs.mariadb_1011; } ''
  install -D $stock/bin/mariadbd $out/bin/mariadbd
  ln -s $stock/lib $stock/share $out
''
