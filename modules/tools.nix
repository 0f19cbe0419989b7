# The measuring tools in one folder, with sysbench's scripts, the client's plugins and the container's root.
pkgs:
let
  client = pkgs.mariadb_1011.client;

  # Before 3.3.8 the connector's blocks grow with each execution of a prepared statement (CONC-666), which would
  # burden the client more the longer a cell runs and the faster the server is.
  growing = !(pkgs ? mirror) && builtins.compareVersions pkgs.libmysqlclient.version "3.3.8" < 0;
  libmysqlclient =
    if growing then
      pkgs.libmysqlclient.overrideAttrs (old: {
        postPatch = "sed -i '/block_num++/d' libmariadb/ma_alloc.c\n" + old.postPatch or "";
      })
    else
      pkgs.libmysqlclient;
  sysbench = if growing then pkgs.sysbench.override { inherit libmysqlclient; } else pkgs.sysbench;

  bin = package: "${package.bin or package}/bin";
  from = package: map (name: "${bin package}/${name}");
in
pkgs.runCommand "innobench-tools"
  {
    programs = builtins.concatLists [
      (from pkgs.bubblewrap [ "bwrap" ])
      (from client [ "mysql" ])
      (from pkgs.coreutils [ "cp" ])
      (from pkgs.openssl [ "openssl" ])
      (from pkgs.procps [ "vmstat" ])
      (from sysbench [ "sysbench" ])
      (from pkgs.sysstat [ "iostat" "mpstat" ])
      (from pkgs.systemd [ "systemd-nspawn" ])
      (from pkgs.util-linux [ "prlimit" "setpriv" "taskset" ])
    ];
    summaryPath = builtins.concatStringsSep ":" (
      map bin (with pkgs; [ perl client coreutils diffutils findutils gawk gnugrep gnused procps which ])
    );
    inherit sysbench libmysqlclient;
    inherit (pkgs) runtimeShell;
    # Not pkgs.percona-toolkit: its wrapper renames the script, which does nothing unless it runs under its own name.
    summary = "${pkgs.perlPackages.PerconaToolkit}/bin/pt-mysql-summary";
  }
  "source ${./tools.sh}"
