{
  description = "Fair, reproducible benchmarks of MySQL, MariaDB and Percona Server";

  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/nixos-25.11";
    # Has cached builds of four of the versions in Percona's 2026 study. Only using one of them downloads it.
    nixpkgs-2026.url = "github:NixOS/nixpkgs/c06b4ae3d6599a672a6210b7021d699c351eebda";
  };

  outputs =
    { self, nixpkgs, nixpkgs-2026 }:
    let
      systems = builtins.intersectAttrs { x86_64-linux = null; aarch64-linux = null; } nixpkgs.legacyPackages;
      projects = builtins.mapAttrs (
        system: pkgs:
        import ./modules {
          inherit pkgs system;
          pkgs2026 = nixpkgs-2026.legacyPackages.${system};
          revision = self.rev or self.dirtyRev or "";
        }
      ) systems;
      each = output: builtins.mapAttrs (_: project: project.${output}) projects;
    in
    {
      packages = each "packages";
      apps = each "apps";
      checks = each "checks";
      devShells = each "devShells";
      legacyPackages = each "legacyPackages";
      nixosModules.bench-host = import ./modules/bench-host.nix;
    };
}
