# What --isolation vm boots, for each series of Linux that the package set has: the kernel, a small image, and QEMU.
{ pkgs, system }:
let
  inherit (builtins) filter listToAttrs replaceStrings tryEval;
  series = [ "6.1" "6.6" "6.12" "6.18" ];

  kernelOf = name: pkgs.linuxKernel.kernels."linux_${replaceStrings [ "." ] [ "_" ] name}" or (throw "absent");

  machines = {
    x86_64-linux = { processor = "x86_64"; board = "q35"; console = "ttyS0"; };
    aarch64-linux = { processor = "aarch64"; board = "virt,gic-version=max"; console = "ttyAMA0"; };
  };

  guest =
    name:
    let
      kernel = kernelOf name;
    in
    pkgs.runCommand "innobench-guest-${kernel.version}" (
      machines.${system}
      // {
        inherit kernel;
        inherit (kernel) modules version;
        inherit (pkgs) busybox cpio kmod;
        e2fsprogs = pkgs.e2fsprogs.bin or pkgs.e2fsprogs;
        # The build without graphics and sound, which the binary cache has too.
        qemu = pkgs.qemu_test;
        init = ./init.sh;
        fileSystem = ./mke2fs.conf;
      }
    ) "source ${./image.sh}"
    // { inherit (kernel) version; };
in
listToAttrs (map (name: { inherit name; value = guest name; }) (filter (name: (tryEval (kernelOf name)).success) series))
