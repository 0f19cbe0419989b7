# A smoke campaign in systemd-nspawn, on a NixOS machine that bench-host has set up. It needs nixpkgs and KVM.
{ pkgs, catalogue, innobench }:
assert pkgs ? mirror -> throw "the VM test needs nixpkgs, so run plain `nix build .#vm-test`";
pkgs.testers.runNixOSTest {
  name = "innobench";

  nodes.machine = {
    imports = [ ../modules/bench-host.nix ];
    virtualisation = { cores = 2; memorySize = 4096; diskSize = 16384; };
    environment.systemPackages = [ innobench ];
    # The machine has no network to evaluate the flake with.
    environment.etc."innobench-built.json".text = catalogue.builtAs catalogue.defaults;
  };

  testScript = ''
    import csv

    machine.wait_for_unit("multi-user.target")

    with subtest("the host is tuned"):
        machine.succeed("grep -F '[never]' /sys/kernel/mm/transparent_hugepage/enabled")
        assert machine.succeed("sysctl -n fs.aio-max-nr vm.swappiness").split() == ["1048576", "1"]

    with subtest("both families give valid cells in nspawn"):
        machine.succeed(
            "INNOBENCH_BUILT=$(cat /etc/innobench-built.json) "
            "innobench run rw-local --size smoke --isolation nspawn --out /var/tmp/smoke"
        )
        machine.succeed("innobench verify /var/tmp/smoke")
        cells = list(csv.DictReader(machine.succeed("innobench export /var/tmp/smoke").splitlines()))
        assert {cell["family"] for cell in cells} == {"mariadb", "mysql"}, cells
        assert {(cell["status"], cell["isolation"]) for cell in cells} == {("ok", "nspawn")}, cells
        assert all(float(cell["tps"]) > 0 for cell in cells), cells
  '';
}
