{
  description = "Benchmarks of my server build";

  # Where you got innobench: the address of its git repository, or a clone on this machine.
  inputs.innobench.url = "git+file:///path/to/innobench";

  outputs =
    { innobench, ... }:
    innobench.lib.mkOutputs {
      # Each NAME.toml becomes the app bench-NAME, and a check that runs it at smoke size.
      suites = ./suites;

      # Suites name these as engines. Each is a derivation, and runs as it is.
      engines = { pkgs, ... }: { my-server = import ./server.nix pkgs; };

      # The engines of innobench's catalogue that the suites use at smoke size. A check cannot build them itself.
      checkEngines = [ "mariadb-10.11" ];
    };
}
