# What lib.mkOutputs gives another flake on one Linux system. docs/nix.md describes the arguments.
{ pkgs, system, launcher, labels, catalogue, innobench }:
{ suites, engines ? _: { }, checkEngines ? catalogue.defaultNames }:
let
  eachSuite = import ./each-suite.nix suites;
  program = "${innobench}/bin/innobench";
  run = suite: [ program "run" "${suites}/${suite}.toml" ];

  own = builtins.mapAttrs (_: catalogue.asItIs) (engines { inherit pkgs system; });
  ownVariable.INNOBENCH_FLAKE_ENGINES = builtins.toJSON own;
  variables = labels // ownVariable;

  sandbox = import ./sandbox.nix {
    inherit pkgs catalogue innobench;
    engines = map (
      name: catalogue.engines.${name} or (throw "checkEngines: there is no engine ${name}. `innobench engines` lists them.")
    ) checkEngines;
    others = builtins.attrValues own;
  };
in
{
  packages.default = launcher.package "innobench-with-engines" variables [ program ];

  apps = eachSuite (suite: launcher.app "bench-suite" "Run the suite ${suite}" variables (run suite)) // {
    default = launcher.app "innobench-app" "The innobench command, with this flake's engines" variables [ program ];
  };

  checks = eachSuite (
    suite:
    pkgs.runCommand "innobench-smoke" sandbox ''
      export HOME=$TMPDIR
      ${launcher.package "bench-suite" ownVariable (run suite)}/bin/innobench \
        --size smoke --isolation none --out campaign 2>&1 | tee $out
    ''
  );
}
