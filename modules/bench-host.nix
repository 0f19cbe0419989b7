# A NixOS host on which `innobench doctor` has nothing to ask for.
{ config, lib, ... }:
let
  cfg = config.innobench.benchHost;
  openFiles = "1048576";
  threads = "262144";

  # Above nixpkgs' own defaults, and below whatever the host's configuration says.
  prefer = lib.mkOverride 900;
in
{
  options.innobench.benchHost = {
    enable = lib.mkOption {
      type = lib.types.bool;
      default = true;
      description = "Whether to tune this host for steady measurements. Importing the module turns it on.";
    };
    turbo = lib.mkOption {
      type = lib.types.bool;
      default = false;
      description = "Whether to leave turbo boost on, which makes the clock depend on temperature and load.";
    };
  };

  config = lib.mkIf cfg.enable {
    powerManagement.cpuFreqGovernor = prefer "performance";
    boot.kernelParams = [ "transparent_hugepage=never" ];

    # Each driver has a switch of its own, and `w` skips the one that does not exist.
    systemd.tmpfiles.rules = lib.optionals (!cfg.turbo) [
      "w /sys/devices/system/cpu/intel_pstate/no_turbo - - - - 1"
      "w /sys/devices/system/cpu/cpufreq/boost - - - - 0"
    ];

    # systemd already raises fs.file-max as far as it goes.
    boot.kernel.sysctl = lib.mapAttrs (_: prefer) {
      "fs.aio-max-nr" = 1048576;
      "kernel.io_uring_disabled" = 0;
      "kernel.numa_balancing" = 0;
      "net.core.somaxconn" = 8192;
      "net.ipv4.tcp_max_syn_backlog" = 8192;
      "vm.swappiness" = 1;
    };

    # `*` does not cover root. Services get a hard limit of 524288 open files from systemd.
    security.pam.loginLimits = lib.concatMap (domain: [
      { inherit domain; type = "hard"; item = "nofile"; value = openFiles; }
      { inherit domain; type = "-"; item = "nproc"; value = threads; }
    ]) [ "*" "root" ];

    # Nothing wakes up in the middle of a campaign to use the disk or change the clock.
    nix.gc.automatic = prefer false;
    nix.optimise.automatic = prefer false;
    services.fstrim.enable = prefer false;
    services.locate.enable = prefer false;
    services.power-profiles-daemon.enable = prefer false;
    system.autoUpgrade.enable = prefer false;
    systemd.oomd.enable = prefer false;

    nix.settings.extra-experimental-features = [ "nix-command" "flakes" ];
  };
}
