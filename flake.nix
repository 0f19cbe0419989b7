{
  description = "Fair, reproducible benchmarks of MySQL, MariaDB and Percona Server";

  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.11";
    # Has cached builds of the series that nixpkgs has since dropped, and of four of the versions in Percona's 2026 study.
    # Only using one of them downloads it.
    nixpkgs-2026.url = "github:NixOS/nixpkgs/c06b4ae3d6599a672a6210b7021d699c351eebda";
  };

  outputs =
    { self, nixpkgs, nixpkgs-2026 }:
    let
      inherit (builtins) intersectAttrs mapAttrs;
      linux = mapAttrs (
        system: pkgs:
        import ./modules {
          inherit pkgs system;
          pkgs2026 = nixpkgs-2026.legacyPackages.${system};
          revision = self.rev or self.dirtyRev or "";
        }
      ) (intersectAttrs { x86_64-linux = null; aarch64-linux = null; } nixpkgs.legacyPackages);
      macos = mapAttrs (import ./modules/not-linux.nix);

      each = output: mapAttrs (_: project: project.${output});
      outputsOf =
        suites: projects:
        mapAttrs (output: _: each output (projects // macos { x86_64-darwin = suites; aarch64-darwin = suites; })) {
          apps = null; checks = null; packages = null;
        };
    in
    outputsOf ./suites linux
    // {
      devShells = each "devShells" linux;
      legacyPackages = each "legacyPackages" linux;
      lib.mkOutputs = choice: outputsOf choice.suites (mapAttrs (_: project: project.forOtherFlake choice) linux);
      nixosModules.bench-host = import ./modules/bench-host.nix;
      templates.default = import ./template;
    };
}
