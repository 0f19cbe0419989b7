# The measuring tools in one folder, with sysbench's scripts, the client's plugins and the container's root.
pkgs:
let
  client = pkgs.mariadb_1011.client;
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
      (from pkgs.sysbench [ "sysbench" ])
      (from pkgs.sysstat [ "iostat" "mpstat" ])
      (from pkgs.systemd [ "systemd-nspawn" ])
      (from pkgs.util-linux [ "prlimit" "setpriv" "taskset" ])
    ];
    summaryPath = builtins.concatStringsSep ":" (
      map bin (with pkgs; [ perl client coreutils diffutils findutils gawk gnugrep gnused procps which ])
    );
    inherit (pkgs) runtimeShell sysbench libmysqlclient;
    # Not pkgs.percona-toolkit: its wrapper renames the script, which does nothing unless it runs under its own name.
    summary = "${pkgs.perlPackages.PerconaToolkit}/bin/pt-mysql-summary";
  }
  "source ${./tools.sh}"
