# The measuring tools in one folder, with sysbench's scripts, the client's plugins, the allocators, the time zone
# tables and the container's root.
# Each package is used as the binary cache has it, which checks/stock.nix holds: a local build of sysbench would be tuned
# to the builder's CPU, and so differ from host to host.
pkgs:
let
  bin = package: "${package.bin or package}/bin";
  from = package: map (name: "${bin package}/${name}");
in
pkgs.runCommand "innobench-tools"
  {
    programs = builtins.concatLists [
      (from pkgs.bubblewrap [ "bwrap" ])
      (from pkgs.coreutils [ "cp" "env" ])
      (from pkgs.openssl [ "openssl" ])
      (from pkgs.procps [ "vmstat" ])
      (from pkgs.sysstat [ "iostat" "mpstat" ])
      (from pkgs.systemd [ "systemd-nspawn" ])
      (from pkgs.util-linux [ "prlimit" "setpriv" "taskset" ])
      (from pkgs.zstd [ "zstd" ])
    ];
    summaryPath = builtins.concatStringsSep ":" (
      map bin (with pkgs; [ perl coreutils diffutils findutils gawk gnugrep gnused procps which ])
    );
    inherit (pkgs) runtimeShell sysbench;
    printTimeZones = "${pkgs.python3}/bin/python3 ${./time_zones.py} ${pkgs.tzdata}/share/zoneinfo";
    jemalloc = "${pkgs.jemalloc}/lib/libjemalloc.so";
    tcmalloc = "${pkgs.gperftools}/lib/libtcmalloc_minimal.so";
    # The server's package has the clients and the connector too. Later series have a connector that turns TLS on.
    mariadb = pkgs.mariadb_1011;
    # Not pkgs.percona-toolkit: its wrapper renames the script, which does nothing unless it runs under its own name.
    summary = "${pkgs.perlPackages.PerconaToolkit}/bin/pt-mysql-summary";
  }
  "source ${./tools.sh}"
